"""A metric family as rows, and Prometheus's text format for it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, starmap
from typing import Any, NamedTuple

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from kafkasim.observe.latency import Latencies
from kafkasim_actors.kernel.time import MS, SECOND

Row = tuple[Any, ...]  # Label values, and then a value: a number, or a histogram's Latencies.
Rows = Iterable[Row]
Text = Iterator[bytes]  # Prometheus's text format, in pieces that are each quick to make.

LINES_IN_A_PIECE = 200

_BOUNDS_MS = (1, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_BOUNDS_SECONDS = (1, 2.5, 5, 7.5, 10, 15, 30, 60, 120, 300, 900, 3600)
_BOUNDS = [int(n * MS) for n in _BOUNDS_MS] + [int(n * SECOND) for n in _BOUNDS_SECONDS]
_LE = [floatToGoString(bound / SECOND) for bound in _BOUNDS] + ["+Inf"]  # type: ignore[no-untyped-call]


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float


class Family(NamedTuple):
    name: str
    kind: str
    meaning: str
    labels: Sequence[str]
    rows: Rows  # To be read once. Most are worked out only then.
    plain: bool = False  # A gauge's values are whole, and labels need no escaping.

    @property
    def series(self) -> dict[str, Sequence[str]]:
        """The names under which Prometheus stores it, each with its labels."""
        name, labels = self.name, self.labels
        if self.kind != "histogram":
            return {name: labels}
        return {f"{name}_bucket": [*labels, "le"], f"{name}_count": labels, f"{name}_sum": labels}

    def samples(self, row: Row) -> Iterator[Sample]:
        *label_values, value = row
        labels = dict(zip(self.labels, map(str, label_values), strict=True))
        if self.kind != "histogram":
            yield Sample(self.name, labels, float(value))
            return
        counts = [0] * len(_LE)
        for latency, count in value.counts.items():
            counts[bisect_left(_BOUNDS, latency)] += count
        for bound, count in zip(_LE, accumulate(counts), strict=True):
            yield Sample(f"{self.name}_bucket", labels | {"le": bound}, count)
        yield Sample(f"{self.name}_count", labels, sum(counts))
        yield Sample(f"{self.name}_sum", labels, value.total / SECOND)

    def with_labels(self, names: Iterable[str], values: Callable[[Row], Row]) -> "Family":
        rows = ((*values(row), *row) for row in self.rows)
        return self._replace(labels=[*names, *self.labels], rows=rows)


# None marks a moment in the midst of long work, at which a server can answer other requests.
Families = Iterator[Family | None]


def gauge(name: str, meaning: str, labels: str, rows: Rows) -> Family:
    return Family(name, "gauge", meaning, labels.split(), rows)


def counter(name: str, meaning: str, labels: str, rows: Rows) -> Family:
    return Family(name, "counter", meaning, labels.split(), rows)


def partition_gauge(name: str, meaning: str, labels: str, rows: Rows) -> Family:
    """Written ten times as fast as a `gauge`, for the families that grow with the partitions.

    Values must be whole, and labels need no escaping, as topics' and brokers' names do not.
    """
    return Family(name, "gauge", meaning, labels.split(), rows, plain=True)


def partition_counter(name: str, meaning: str, labels: str, rows: Rows) -> Family:
    return Family(name, "counter", meaning, labels.split(), rows, plain=True)


def histogram(name: str, meaning: str, label: str, series: Mapping[str, Latencies]) -> Family:
    return Family(name, "histogram", meaning, [label], series.items())


def to_text(families: Families) -> Text:
    for family in families:
        if family is None:
            yield b""
        else:
            yield from _plain_text(family) if family.plain else _text(family)


def _text(family: Family) -> Text:
    # prometheus_client puts a counter's suffix back.
    writer = _Writer(Metric(family.name.removesuffix("_total"), family.meaning, family.kind))
    for row in list(family.rows):  # An action may change what they come from.
        for sample in family.samples(row):
            writer.metric.add_sample(*sample)
        if len(writer.metric.samples) >= LINES_IN_A_PIECE or family.kind == "histogram":
            yield writer.flush()
    yield writer.flush()


def _plain_text(family: Family) -> Text:
    yield from _text(family._replace(rows=()))
    names = family.labels
    pairs = ",".join(f'{label}="{{{names.index(label)}}}"' for label in sorted(names))
    value = f"{{{len(names)}:d}}.0" if family.kind == "gauge" else f"{{{len(names)}}}"
    line = family.name + "{{" + pairs + "}} " + value + "\n"
    lines = starmap(line.format, family.rows)
    while piece := "".join(islice(lines, LINES_IN_A_PIECE)):
        yield piece.encode()


@dataclass
class _Writer(Collector):
    metric: Metric
    begun: bool = False

    def collect(self) -> list[Metric]:
        return [self.metric]

    def flush(self) -> bytes:
        """The samples added since the last time. Only the first piece has HELP and TYPE."""
        text = generate_latest(self)
        self.metric.samples.clear()
        begun, self.begun = self.begun, True
        return text.split(b"\n", 2)[2] if begun else text
