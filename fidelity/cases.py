"""The scenarios that are played on both sides, as cases.yaml lists them."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import yaml

from fidelity.release import KRAFT, ZOOKEEPER
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND

_HERE = Path(__file__).parent
_WORDS = ("name", "description", "note", "expect", "seed")


@dataclass(frozen=True)
class Case:
    name: str
    scenario: str | None = None
    set: list[str] = field(default_factory=list)
    timer: float = 0
    shows: dict[str, str] = field(default_factory=dict)
    differs: dict[str, str] = field(default_factory=dict)

    @cached_property
    def loaded(self) -> Scenario:
        source = self.scenario or self.name
        own = source.endswith(".yaml")
        return load_scenario(_HERE / "scenarios" / source if own else source, overrides=self.set)

    @property
    def end(self) -> float:
        return self.loaded.duration / SECOND

    @property
    def kafka(self) -> str:
        """The release that the model follows for this scenario."""
        return ZOOKEEPER if self.loaded.cluster.metadata == "zookeeper" else KRAFT

    @property
    def fingerprint(self) -> str:
        """Of all that can change a real run."""
        data = self.loaded.to_data()
        steps = (_without_words(step) for step in data.get("timeline", ()) if "action" in step)
        return digest(_without_words(data) | {"timeline": list(steps)})


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def _without_words(data: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in data.items() if key not in _WORDS}


CASES = {
    name: Case(name, **fields)
    for name, fields in yaml.safe_load((_HERE / "cases.yaml").read_text()).items()
}
