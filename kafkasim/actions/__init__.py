"""The faults and changes that can be applied to a simulation, and the specs that they share
with scenarios. `kafkasim.scenario` imports this package, never the reverse.
"""

from .base import Action, Change, Fault
from .catalog import ACTIONS
from .changes import AnyChange, Heal
from .client_changes import (
    AddConsumer,
    AddProducer,
    Produce,
    RemoveClient,
    UpdateClient,
)
from .cluster_changes import AddBroker, ElectLeaders, Reassign, RemoveBroker
from .faults import (
    AnyFault,
    Crash,
    FailDisk,
    FailRequests,
    Freeze,
    Isolate,
    PowerLoss,
    SlowDisk,
    SlowNetwork,
    Stop,
    WipeDisk,
)
from .group_changes import ResetOffsets
from .topic_changes import AddPartitions, CreateTopic, DeleteTopic, SetConfig

__all__ = [
    "ACTIONS",
    "Action",
    "AddBroker",
    "AddConsumer",
    "AddPartitions",
    "AddProducer",
    "AnyChange",
    "AnyFault",
    "Change",
    "Crash",
    "CreateTopic",
    "DeleteTopic",
    "ElectLeaders",
    "FailDisk",
    "FailRequests",
    "Fault",
    "Freeze",
    "Heal",
    "Isolate",
    "PowerLoss",
    "Produce",
    "Reassign",
    "RemoveBroker",
    "RemoveClient",
    "ResetOffsets",
    "SetConfig",
    "SlowDisk",
    "SlowNetwork",
    "Stop",
    "UpdateClient",
    "WipeDisk",
]
