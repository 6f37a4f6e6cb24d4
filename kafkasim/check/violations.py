"""What the checker has found broken."""

from collections.abc import Callable

MAX_VIOLATIONS = 100

# Takes the invariant's name, what it does not hold for, and how it was broken.
Violate = Callable[[str, str, str], None]


class Violations:
    """Passes on the first for each subject, since the rest usually follow from it."""

    def __init__(self, report: Callable[[str, str], None]) -> None:
        self._report = report
        self._seen: set[tuple[str, str]] = set()

    def add(self, invariant: str, subject: str, detail: str) -> None:
        if len(self._seen) < MAX_VIOLATIONS and (invariant, subject) not in self._seen:
            self._seen.add((invariant, subject))
            self._report(invariant, f"{subject}: {detail}")
