"""What came of one run, real or simulated, in the form in which the two are compared."""

from dataclasses import dataclass, field
from typing import Any

from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND

_EVERY = 10 * SECOND


@dataclass(frozen=True)
class Outcome:
    reports: dict[float, dict[str, Any]] = field(default_factory=dict)  # By time, then by path.
    leader_changes: dict[str, list[tuple[float, int | None]]] = field(default_factory=dict)
    refused: str | None = None  # The error with which a topic was refused.
    wall_seconds: float = 0


def checkpoints(scenario: Scenario) -> list[float]:
    """Every 10 s, wherever the timeline expects something, and the end."""
    expecting = (step.at for step in scenario.timeline if step.expect)
    times = {*range(_EVERY, scenario.duration, _EVERY), *expecting, scenario.duration}
    return [at / SECOND for at in sorted(times) if 0 < at <= scenario.duration]
