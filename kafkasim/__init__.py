"""A simulated Apache Kafka cluster."""

from importlib import import_module
from typing import TYPE_CHECKING

from kafkasim.errors import InputError, SimulationError

if TYPE_CHECKING:
    from kafkasim.simulation import Simulation, run

__all__ = ["InputError", "Simulation", "SimulationError", "run"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `kafkasim --help` stays quick.
    if name in __all__:
        return getattr(import_module("kafkasim.simulation"), name)
    raise AttributeError(f"module 'kafkasim' has no attribute {name!r}")
