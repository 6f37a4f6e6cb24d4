"""The entries of a scenario's timeline."""

from dataclasses import dataclass
from typing import Any

from kafkasim.errors import suggestion
from kafkasim.spec.actions.base import Action
from kafkasim.spec.actions.catalog import ACTIONS, read_action
from kafkasim.spec.expectations import (
    EXPECT_SCHEMA,
    Expected,
    expectations_to_data,
    read_expectations,
)
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import DURATION_SCHEMA
from kafkasim.spec.reading.problems import FieldError, within
from kafkasim.spec.reading.units import format_duration, read_duration

STEP_SCHEMA = {
    "type": "object",
    "description": "At a time: an action with its own fields, expectations, a note, or several.",
    "required": ["at"],
    "properties": {
        "at": DURATION_SCHEMA,
        "action": {"enum": list(ACTIONS)},
        "expect": EXPECT_SCHEMA,
        "note": {"type": "string"},
    },
}


@dataclass(frozen=True)
class Step:
    """What happens at one time, in nanoseconds. An action's note is also its step's note."""

    at: int
    action: Action | None = None
    expect: dict[str, Expected] | None = None
    note: str | None = None

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"at": format_duration(self.at)}
        if self.action is not None:
            data |= self.action.to_data()
        if self.expect is not None:
            data["expect"] = expectations_to_data(self.expect)
        if self.note is not None:
            data["note"] = self.note
        return data


def read_step(value: object, tick: int | None) -> Step:
    """Validate one timeline entry. Raises ValueError."""
    if isinstance(value, Step):
        return value
    data = readers.mapping(value)
    if "action" not in data:
        _refuse_other_fields(data)
    if data.get("at") is None:
        raise FieldError(("at",), "is required")
    with within("at"):
        at = read_duration(data.pop("at"), tick)
    with within("expect"):
        expect = read_expectations(data.pop("expect")) if "expect" in data else None
    with within("note"):
        note = None if data.get("note") is None else readers.text(data["note"])
    action = read_action(data, tick) if "action" in data else None
    if action is None and expect is None and note is None:
        raise ValueError("needs an action, an expect or a note")
    return Step(at, action, expect, note)


def _refuse_other_fields(data: dict[str, Any]) -> None:
    known = ("at", "action", "expect", "note")
    for key in data:
        if key not in known:
            hint = suggestion(key, known) or " in an entry that has no action"
            raise FieldError((key,), f"unknown field{hint}")
