"""A released import path. The code is in `kafkasim.spec.actions`."""

from kafkasim.spec.actions.base import Action, Change, Fault
from kafkasim.spec.actions.catalog import ACTIONS, AnyChange
from kafkasim.spec.actions.client_changes import ResetOffsets
from kafkasim.spec.actions.faults import AnyFault, Heal

__all__ = ["ACTIONS", "Action", "AnyChange", "AnyFault", "Change", "Fault", "Heal", "ResetOffsets"]
