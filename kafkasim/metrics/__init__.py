"""Prometheus metrics, as docs/metrics.md lists them."""

from kafkasim.engine import Engine
from kafkasim.metrics import jmx, kafka_exporter, own
from kafkasim.metrics.families import Text
from kafkasim.observe import report


def render(engine: Engine, clock: own.Clock) -> Text:
    """The run as it stands. Time must not move between the pieces, though actions may enter."""
    world = engine.world
    groups = report.groups(world)
    yield from kafka_exporter.collect(world, groups)
    yield from jmx.collect(world)
    yield from own.collect(world, groups, clock)
