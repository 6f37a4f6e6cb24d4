"""Finds an action's class by its name."""

from typing import get_args

from kafkasim.spec.actions.base import Action
from kafkasim.spec.actions.changes import AnyChange
from kafkasim.spec.actions.faults import AnyFault
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.problems import FieldError, within

ACTIONS: dict[str, type[Action]] = {
    action.model_fields["action"].default: action
    for union in (AnyFault, AnyChange)
    for action in get_args(get_args(union)[0])
}


def read_action(value: object, tick: int | None) -> Action:
    """Validate one action. Raises ValueError."""
    data = readers.mapping(value)
    if data.get("action") is None:
        raise FieldError(("action",), f"is required: one of {', '.join(ACTIONS)}")
    with within("action"):
        name = readers.keyword(*ACTIONS)(data["action"])
    return ACTIONS[name].read(data | {"action": name}, tick)
