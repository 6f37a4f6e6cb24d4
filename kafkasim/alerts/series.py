"""Series that are sampled at a fixed interval, kept as the moments at which they change."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

Series = tuple[tuple[str, str], ...]  # Its labels, sorted. The name is among them.
Change = tuple[int, float | None]  # A time, and the value from then on. None ends the series.

NAME = "__name__"


def series(name: str, labels: Mapping[str, str]) -> Series:
    """To Prometheus, an empty label is no label."""
    return tuple(sorted(pair for pair in [(NAME, name), *labels.items()] if pair[1]))


def name_of(one: Series) -> str:
    return next(value for label, value in one if label == NAME)


@dataclass
class Samples:
    interval: int
    changes: dict[Series, list[Change]] = field(default_factory=dict)

    def add(self, now: int, values: Mapping[Series, float]) -> None:
        """All that there is at this time. Whatever it leaves out has ended."""
        for one in values.keys() - self.changes.keys():
            self.changes[one] = []
        for one, changes in self.changes.items():
            if not changes or changes[-1][1] != values.get(one):
                changes.append((now, values.get(one)))

    def periods(self, one: Series) -> Iterator[tuple[int, int | None]]:
        """From when until when the series was there. The last period may have no end."""
        since = None
        for at, value in self.changes[one]:
            if since is None:
                since = None if value is None else at
            elif value is None:
                yield since, at
                since = None
        if since is not None:
            yield since, None
