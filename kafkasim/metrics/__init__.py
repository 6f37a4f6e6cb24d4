"""Prometheus metrics, as docs/metrics.md lists them."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector

from kafkasim import report
from kafkasim.engine import Engine
from kafkasim.metrics import jmx, kafka_exporter, own
from kafkasim.metrics.own import Clock

__all__ = ["Clock", "render"]


@dataclass
class _Snapshot(Collector):
    engine: Engine
    clock: Clock

    def collect(self) -> Iterator[Metric]:
        world = self.engine.world
        groups = report.groups(world)
        yield from kafka_exporter.collect(world, groups)
        yield from jmx.collect(world)
        yield from own.collect(world, groups, self.clock)


def render(engine: Engine, clock: Clock) -> bytes:
    """The run as it stands, in Prometheus's text format. The engine must not move meanwhile."""
    return generate_latest(_Snapshot(engine, clock))
