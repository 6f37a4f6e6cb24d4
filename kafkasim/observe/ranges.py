"""Sets of integers, kept as ranges so that a million records in a row cost one entry."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator


class RangeSet:
    __slots__ = ("_bounds", "size")

    def __init__(self) -> None:
        self._bounds: list[int] = []  # start, end, start, end... ascending; ends are exclusive.
        self.size = 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)

    def __bool__(self) -> bool:
        return self.size > 0

    def __sub__(self, other: "RangeSet") -> "RangeSet":
        rest = RangeSet()
        rest._bounds, rest.size = self._bounds.copy(), self.size
        for start, end in other:
            rest.remove(start, end)
        return rest

    @property
    def end(self) -> int:
        return self._bounds[-1] if self._bounds else 0

    def overlap(self, start: int, end: int) -> int:
        bounds = self._bounds
        first = bisect_right(bounds, start) & ~1
        last = bisect_left(bounds, end)
        return sum(min(bounds[i + 1], end) - max(bounds[i], start) for i in range(first, last, 2))

    def add(self, start: int, end: int) -> int:
        """Returns how many of these were new."""
        bounds = self._bounds
        new = end - start
        if bounds and bounds[-1] == start:
            bounds[-1] = end
        elif new > 0:
            new -= self.overlap(start, end)
            first, last = bisect_left(bounds, start), bisect_right(bounds, end)
            bounds[first:last] = [start] * (1 - first % 2) + [end] * (1 - last % 2)
        self.size += new
        return new

    def remove(self, start: int, end: int) -> None:
        if start < end:
            self.size -= self.overlap(start, end)
            bounds = self._bounds
            first, last = bisect_left(bounds, start), bisect_right(bounds, end)
            bounds[first:last] = [start] * (first % 2) + [end] * (last % 2)


class RecordSet(dict[str, RangeSet]):
    """Records of one partition: for each origin, their serials."""

    def __missing__(self, origin: str) -> RangeSet:
        self[origin] = ranges = RangeSet()
        return ranges

    @property
    def size(self) -> int:
        return sum(ranges.size for ranges in self.values())

    def minus(self, other: "RecordSet") -> "RecordSet":
        rest = ((origin, ranges - other.get(origin, _NONE)) for origin, ranges in self.items())
        return RecordSet({origin: ranges for origin, ranges in rest if ranges})

    def common(self, other: "RecordSet") -> "RecordSet":
        return self.minus(self.minus(other))

    def include(self, other: "RecordSet") -> None:
        for origin, ranges in other.items():
            for start, end in ranges:
                self[origin].add(start, end)


_NONE = RangeSet()
