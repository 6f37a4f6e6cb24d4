"""A small run, and its metrics as Prometheus would read them."""

from types import SimpleNamespace

from prometheus_client.parser import text_string_to_metric_families

from kafkasim.engine import Engine
from kafkasim.metrics import render
from kafkasim.metrics.labels import Labels
from kafkasim.spec.loader import load_scenario, parse_action
from kafkasim_actors.kernel.time import SECOND

CLOCK = SimpleNamespace(speed=10.0, actual_speed=9.5, paused=True)
EARLIEST = {"auto.offset.reset": "earliest"}
SCENARIO = {
    "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}},
    "topics": {"orders": {"assignment": [[1, 2, 3], [2, 3, 1]]}},
    "producers": {"app": {"topics": ["orders"], "rate": 5, "limit": 25, "partition": 0}},
    "consumers": {"billing": {"topics": ["orders"], "commit_every": 10, "config": EARLIEST}},
}


class Run:
    def __init__(self, scenario):
        self.engine = Engine(load_scenario(scenario))
        self.close = self.engine.close

    def apply(self, action, **fields):
        self.engine.apply(parse_action({"action": action, **fields}, SECOND))

    def at(self, seconds, labels=Labels.PLAIN):
        self.engine.advance_to(int(seconds * SECOND))
        return Scrape(b"".join(render(self.engine, CLOCK, labels)))


class Scrape:
    def __init__(self, body):
        self.body = body
        self.families = list(text_string_to_metric_families(body.decode()))
        self.samples = [sample for family in self.families for sample in family.samples]

    def select(self, name, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def value(self, name, **labels):
        (sample,) = self.select(name, **labels)
        return sample.value

    def by(self, label, name, **labels):
        return {sample.labels[label]: sample.value for sample in self.select(name, **labels)}
