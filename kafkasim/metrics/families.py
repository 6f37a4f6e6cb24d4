"""Builds a metric family from rows, each of label values and then a value."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from kafkasim.checker.latency import Latencies
from kafkasim_actors.runtime.time import MS, SECOND

Rows = Iterable[tuple[Any, ...]]

_BOUNDS_MS = (1, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_BOUNDS_SECONDS = (1, 2.5, 5, 7.5, 10, 15, 30, 60, 120, 300, 900, 3600)
_BOUNDS = [int(n * MS) for n in _BOUNDS_MS] + [int(n * SECOND) for n in _BOUNDS_SECONDS]
_LE = [floatToGoString(bound / SECOND) for bound in _BOUNDS] + ["+Inf"]  # type: ignore[no-untyped-call]


def gauge(name: str, meaning: str, labels: str, rows: Rows) -> Metric:
    return _filled(GaugeMetricFamily(name, meaning, labels=labels.split()), rows)


def counter(name: str, meaning: str, labels: str, rows: Rows) -> Metric:
    return _filled(CounterMetricFamily(name, meaning, labels=labels.split()), rows)


def histogram(name: str, meaning: str, label: str, series: Mapping[str, Latencies]) -> Metric:
    family = HistogramMetricFamily(name, meaning, labels=[label])
    for label_value, latencies in series.items():
        counts = [0] * len(_LE)
        for latency, count in latencies.counts.items():
            counts[bisect_left(_BOUNDS, latency)] += count
        buckets = list(zip(_LE, accumulate(counts), strict=True))
        family.add_metric([label_value], buckets, latencies.total / SECOND)
    return family


def _filled(family: GaugeMetricFamily | CounterMetricFamily, rows: Rows) -> Metric:
    for *label_values, value in rows:
        family.add_metric([str(label_value) for label_value in label_values], value)
    return family
