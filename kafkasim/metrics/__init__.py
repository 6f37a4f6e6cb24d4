"""Prometheus metrics, as docs/metrics.md lists them."""

from kafkasim.engine import Engine
from kafkasim.metrics import jmx, kafka_exporter, own
from kafkasim.metrics.families import Text
from kafkasim.observe import report
from kafkasim.world import snapshot


def render(engine: Engine, clock: own.Clock) -> Text:
    """The run as it stands. Time must not move between the pieces, though actions may enter."""
    cluster, recorder = engine.snapshot(), engine.recorder
    groups = report.groups(cluster, recorder)
    replicas = {}
    for node, held in snapshot.replicas(engine.world):
        replicas[node] = held
        yield b""  # A piece for each broker, to keep them quick.
    yield from kafka_exporter.collect(recorder, groups)
    yield from jmx.collect(cluster, replicas)
    yield from own.collect(cluster, recorder, groups, clock, len(engine.violations()))
