"""Scrapes a run on the simulated clock, as Prometheus would with a target for each node."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from kafkasim import metrics
from kafkasim.alerts.series import Samples, Series, series
from kafkasim.engine import Engine
from kafkasim.metrics.families import Families
from kafkasim.metrics.labels import STRIMZI_EXPORTER, Labels


class Targets(NamedTuple):
    """How the operator's Prometheus labels them, over and above the `style`."""

    style: Labels
    nodes: Mapping[str, str]
    exporter: Mapping[str, str]


class _RealTime(NamedTuple):
    speed: float = 1
    actual_speed: float = 1
    paused: bool = False


class Scraper:
    def __init__(
        self, engine: Engine, targets: Targets, interval: int, wanted: Callable[[str], bool]
    ) -> None:
        """Only the metrics that are `wanted` are kept."""
        self._engine = engine
        self._targets = targets
        self._wanted = cache(wanted)
        self.samples = Samples(interval)
        self.labels: dict[str, set[str]] = {}  # Of every metric, even one that has no series now.

    def scrape(self) -> None:
        engine, targets = self._engine, self._targets
        cluster = engine.snapshot()
        values: dict[Series, float] = {}
        nodes = {
            node: {"job": "nodes", **labels, **targets.nodes}
            for node, labels in metrics.node_targets(cluster, targets.style).items()
        }
        answering = {node for node in nodes if metrics.answers_scrapes(cluster, node)}
        node_labels = next(iter(nodes.values()))
        families = metrics.node_families(engine, cluster, answering)
        self._read(families, node_labels, lambda labels: nodes[labels["node"]], values)

        exporter = {"job": "kafkasim", "instance": "kafkasim", **targets.exporter}
        families = metrics.cluster_families(engine, cluster, _RealTime(), targets.style, omits=True)
        self._read(families, exporter, lambda labels: exporter, values)

        pod = STRIMZI_EXPORTER if targets.style is Labels.STRIMZI else {}
        self.labels["up"] = {*node_labels, *exporter}
        values[series("up", pod | exporter)] = 1
        for node, labels in nodes.items():
            values[series("up", labels)] = int(node in answering)
        self.samples.add(cluster.now, values)

    def _read(
        self,
        families: Families,
        target_labels: Mapping[str, str],
        target_of: Callable[[dict[str, str]], Mapping[str, str]],
        values: dict[Series, float],
    ) -> None:
        for family in filter(None, families):
            for name, labels in family.series.items():
                self.labels[name] = {*labels, *target_labels}
            for row in family.rows if any(map(self._wanted, family.series)) else ():
                for sample in family.samples(row):
                    labelled = {**sample.labels, **target_of(sample.labels)}
                    values[series(sample.name, labelled)] = sample.value
