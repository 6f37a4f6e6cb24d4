"""A released import path. The code is in `kafkasim.spec`."""

from kafkasim.spec.bundled import bundled_scenarios, bundled_text
from kafkasim.spec.clients import ConsumerSpec, ProducerSpec
from kafkasim.spec.cluster import ClusterSpec, NetworkSpec
from kafkasim.spec.expectations import Bounds, Expected
from kafkasim.spec.loader import (
    load_scenario,
    parse_action,
    parse_document,
    parse_duration,
    parse_scenario,
    parse_value,
)
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario
from kafkasim.spec.timeline import Step
from kafkasim.spec.topics import TopicSpec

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
