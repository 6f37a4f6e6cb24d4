"""A released import path. The code is in `kafkasim.spec.scenario`."""

from kafkasim.spec.scenario import FORMAT_VERSION, Scenario

__all__ = ["FORMAT_VERSION", "Scenario"]
