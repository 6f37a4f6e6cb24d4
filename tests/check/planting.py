"""Helpers for tests that break one of Kafka's rules in the model, and see the checker notice.

A bug is a mapping from a real class or function to the broken one that takes its place.
"""

from contextlib import closing, suppress

from kafkasim.engine import Engine
from kafkasim.errors import SimulationError
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.seams import Seams


def story(*timeline, duration=70, acks="all", consumers=None, **cluster):
    return {
        "duration": duration,
        "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}, **cluster},
        "topics": {"t": {"assignment": [[1, 2, 3], [1, 2, 3]]}},
        "producers": {
            "app": {"topics": ["t"], "rate": 3, "partition": 0, "config": {"acks": acks}}
        },
        "consumers": consumers or {},
        "timeline": list(timeline),
    }


def fault(at, action, target, duration=None, **fields):
    return {"at": at, "action": action, "target": target, "duration": duration, **fields}


def reader(**fields):
    config = {"auto.offset.reset": "earliest", "session.timeout.ms": 6000}
    return {"reader": {"topics": ["t"], "config": config, **fields}}


def report_with(bug, scenario):
    """The report at the end, or at the time that the broken model falls over."""
    with closing(Engine(load_scenario(scenario), seams=Seams(bug))) as engine:
        with suppress(*[SimulationError] if bug else []):
            return engine.finish()
        return engine.report()


def broken_by(bug, scenario):
    """The names of the invariants that the checker found broken."""
    return {violation["invariant"] for violation in report_with(bug, scenario)["violations"]}


def assert_caught(bug, invariant, scenario):
    without, with_it = broken_by({}, scenario), broken_by(bug, scenario)
    assert not without, f"the scenario breaks {without} without the bug"
    assert invariant in with_it, f"the bug broke only {with_it}"
