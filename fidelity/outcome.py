"""What came of one run, real or simulated, in the form in which the two are compared."""

import re
from dataclasses import dataclass, field
from typing import Any

from kafkasim.spec.scenario import Scenario
from kafkasim_actors.kernel.time import SECOND

Changes = dict[str, list[tuple[float, Any]]]  # By path, each new value with its time.

# The kinds of change, each the last word of a path.
TIMED = ("leader", "isr", "replicas", "fenced", "generation", "epoch", "refused", "first_failure")
_EVERY = 10 * SECOND
_ON_GROUPS = ("reset_offsets", "delete_group")


@dataclass(frozen=True)
class Outcome:
    reports: dict[float, dict[str, Any]] = field(default_factory=dict)  # By time, then by path.
    changes: Changes = field(default_factory=dict)
    refused: str | None = None  # The error with which a topic was refused.
    wall_seconds: float = 0
    timed: tuple[str, ...] = TIMED  # An older recording holds fewer kinds of change.
    # When each broker set its periodic chores going, before time 0. Not in an older recording.
    started: tuple[tuple[int, float], ...] = ()


def refusal(action: str, error: str) -> str:
    """How a step that failed is noted."""
    name = re.search(r"[A-Z]{3,}(_[A-Z]+)+", error)
    # Kafka's tool checks a group itself, and gives no error's name.
    return f"{action}: {name[0]}" if name and action not in _ON_GROUPS else action


def checkpoints(scenario: Scenario) -> list[float]:
    """Every 10 s, wherever the timeline expects something, and the end."""
    expecting = (step.at for step in scenario.timeline if step.expect)
    times = {*range(_EVERY, scenario.duration, _EVERY), *expecting, scenario.duration}
    return [at / SECOND for at in sorted(times) if 0 < at <= scenario.duration]
