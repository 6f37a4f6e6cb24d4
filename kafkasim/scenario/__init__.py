"""The scenario format: reading it, writing it and checking its expectations."""

from kafkasim.actions.clients import ConsumerSpec, ProducerSpec
from kafkasim.actions.specs import TopicSpec
from kafkasim.actions.units import format_duration

from .bundled import bundled_scenarios, bundled_text
from .cluster import ClusterSpec, NetworkSpec
from .expected import Bounds, Expected
from .loader import (
    load_scenario,
    parse_action,
    parse_document,
    parse_duration,
    parse_scenario,
    parse_value,
)
from .model import Scenario
from .timeline import Step

__all__ = [
    "Bounds",
    "ClusterSpec",
    "ConsumerSpec",
    "Expected",
    "NetworkSpec",
    "ProducerSpec",
    "Scenario",
    "Step",
    "TopicSpec",
    "bundled_scenarios",
    "bundled_text",
    "format_duration",
    "load_scenario",
    "parse_action",
    "parse_document",
    "parse_duration",
    "parse_scenario",
    "parse_value",
]
