"""Writes a metric family from rows, each of label values and then a value."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, islice, starmap
from typing import Any

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from kafkasim.observe.latency import Latencies
from kafkasim_actors.kernel.time import MS, SECOND

Rows = Iterable[tuple[Any, ...]]
Text = Iterator[bytes]  # Prometheus's text format, in pieces that are each quick to make.

LINES_IN_A_PIECE = 200

_BOUNDS_MS = (1, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_BOUNDS_SECONDS = (1, 2.5, 5, 7.5, 10, 15, 30, 60, 120, 300, 900, 3600)
_BOUNDS = [int(n * MS) for n in _BOUNDS_MS] + [int(n * SECOND) for n in _BOUNDS_SECONDS]
_LE = [floatToGoString(bound / SECOND) for bound in _BOUNDS] + ["+Inf"]  # type: ignore[no-untyped-call]


def gauge(name: str, meaning: str, labels: str, rows: Rows) -> Text:
    return _values(GaugeMetricFamily(name, meaning, labels=labels.split()), rows)


def counter(name: str, meaning: str, labels: str, rows: Rows) -> Text:
    return _values(CounterMetricFamily(name, meaning, labels=labels.split()), rows)


def partition_gauge(name: str, meaning: str, labels: str, rows: Rows) -> Text:
    """Ten times as fast as `gauge`, for the families that grow with the partitions.

    Values must be whole, and labels need no escaping, as topics' and brokers' names do not.
    """
    yield from gauge(name, meaning, labels, ())
    names = labels.split()
    pairs = ",".join(f'{label}="{{{names.index(label)}}}"' for label in sorted(names))
    line = name + "{{" + pairs + "}} " + f"{{{len(names)}:d}}.0\n"
    lines = starmap(line.format, rows)
    while piece := "".join(islice(lines, LINES_IN_A_PIECE)):
        yield piece.encode()


def histogram(name: str, meaning: str, label: str, series: Mapping[str, Latencies]) -> Text:
    family = HistogramMetricFamily(name, meaning, labels=[label])
    writer = _Writer(family)
    for label_value, latencies in series.items():
        counts = [0] * len(_LE)
        for latency, count in latencies.counts.items():
            counts[bisect_left(_BOUNDS, latency)] += count
        buckets = list(zip(_LE, accumulate(counts), strict=True))
        family.add_metric([label_value], buckets, latencies.total / SECOND)
        yield writer.flush()
    yield writer.flush()


def _values(family: GaugeMetricFamily | CounterMetricFamily, rows: Rows) -> Text:
    writer = _Writer(family)
    for *label_values, value in list(rows):  # An action may change what they come from.
        family.add_metric([str(label_value) for label_value in label_values], value)
        if len(family.samples) == LINES_IN_A_PIECE:
            yield writer.flush()
    yield writer.flush()


@dataclass
class _Writer(Collector):
    family: Metric
    begun: bool = False

    def collect(self) -> list[Metric]:
        return [self.family]

    def flush(self) -> bytes:
        """The samples added since the last time. Only the first piece has HELP and TYPE."""
        text = generate_latest(self)
        self.family.samples.clear()
        begun, self.begun = self.begun, True
        return text.split(b"\n", 2)[2] if begun else text
