"""What real Kafka answered, in results/probes/, and how an answer of kafkasim's stands to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fidelity import HarnessError
from fidelity.results import RESULTS, read_sealed, write_sealed

NOT_RECORDED = "(not recorded)"


class Finding(NamedTuple):
    label: str
    real: object
    simulated: object
    cause: str = ""  # Why the design makes them differ.

    @property
    def equal(self) -> bool:
        return self.real == self.simulated

    @property
    def as_stated(self) -> bool:
        """A cause that no longer makes a difference is as wrong as a difference without one."""
        return self.equal != bool(self.cause)

    def __str__(self) -> str:
        cause = f" ({self.cause})" if self.cause else ""
        return f"{self.label}: Kafka has {self.real}, and kafkasim {self.simulated}{cause}"


def save(probe: str, kafka: str, answers: Mapping[str, str]) -> None:
    write_sealed(_path(probe, kafka), {"kafka": kafka, "command": command(probe, kafka), **answers})


def load(probe: str, kafka: str) -> dict[str, str]:
    if not (path := _path(probe, kafka)).exists():
        raise HarnessError(f"there is no {path.name}; run {command(probe, kafka)}")
    return read_sealed(path)


def command(probe: str, kafka: str) -> str:
    return f"python -m fidelity.probes record {probe} --kafka {kafka}"


def _path(probe: str, kafka: str) -> Path:
    return RESULTS / "probes" / f"{probe}-{kafka}.json"
