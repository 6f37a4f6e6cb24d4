"""The faults and changes that can be applied to a simulation, and the specs that they share
with scenarios. `kafkasim.scenario` imports this package, never the reverse.
"""

from .base import Action, Change, Fault
from .catalog import ACTIONS
from .changes import AnyChange, Heal
from .faults import AnyFault
from .group_changes import ResetOffsets

__all__ = ["ACTIONS", "Action", "AnyChange", "AnyFault", "Change", "Fault", "Heal", "ResetOffsets"]
