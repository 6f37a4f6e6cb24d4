"""A released import path. The code is in `kafkasim.spec.actions`."""

from kafkasim.spec.actions.base import Action, Change, Fault
from kafkasim.spec.actions.catalog import ACTIONS
from kafkasim.spec.actions.changes import AnyChange, Heal
from kafkasim.spec.actions.faults import AnyFault
from kafkasim.spec.actions.group_changes import ResetOffsets

__all__ = ["ACTIONS", "Action", "AnyChange", "AnyFault", "Change", "Fault", "Heal", "ResetOffsets"]
