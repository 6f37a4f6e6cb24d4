"""Every scenario that a hunt has played, in a file with its real run and its first verdict.

That verdict never changes. A later model may have been corrected to fit the scenario, so only the
first says how the simulator does on one that it has not met.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from fidelity import results
from fidelity.cases import Case
from fidelity.hunt.draw import Data
from fidelity.outcome import Outcome

FOLDER = results.RESULTS / "hunt"
# Nothing has been corrected to fit a scenario from this number on. Raise it when something is.
FIRST_FRESH = 4001


class Played(NamedTuple):
    number: int
    data: Data
    real: Outcome | None  # None if a real node exited, which the simulator has to answer for too.
    differences: list[str]  # As the model stood when it was played.

    @property
    def case(self) -> Case:
        return Case(f"hunt-{self.number}", self.data)


def path_of(number: int) -> Path:
    return FOLDER / f"{number:04}.json"


def unplayed(first: int) -> Iterator[int]:
    return (number for number in count(first) if not path_of(number).exists())


def save(played: Played) -> None:
    head = {"scenario": played.data, "differences": played.differences}
    results.write_sealed(
        path_of(played.number), head | (results.to_data(played.real) if played.real else {})
    )


def load() -> list[Played]:
    found = []
    for path in sorted(FOLDER.glob("*.json")):
        data = results.read_sealed(path)
        real = results.from_data(data) if "at" in data else None
        found.append(Played(int(path.stem), data["scenario"], real, data["differences"]))
    return found
