"""What docs/fidelity.md says has no effect changes no frame of a run, and the run says so."""

import re

import pytest

import kafkasim
from fidelity.table import PAGE

CHANGED = {
    "num.replica.fetchers": 4,
    "metadata.log.dir": "/metadata",
    "group.coordinator.rebalance.protocols": "classic",
    "transaction.two.phase.commit.enable": True,
    "connections.max.reauth.ms": 1000,
}
SCENARIO = {
    "duration": 5,
    "topics": {"orders": {"partitions": 4, "replication_factor": 3}},
    "producers": {"app": {"topics": ["orders"], "rate": 5, "config": {"transactional.id": "t"}}},
    "consumers": {"worker": {"topics": ["orders"], "config": {"group.protocol": "consumer"}}},
}


def test_every_such_setting_is_tried():
    assert set(re.findall(r"`([a-z.]+)` has no effect", PAGE.read_text())) == set(CHANGED)


@pytest.mark.parametrize(("name", "value"), CHANGED.items())
def test_it_changes_nothing_and_is_warned_of(name, value):
    report = kafkasim.run(SCENARIO | {"cluster": {"config": {name: value}}})
    assert report["digest"] == kafkasim.run(SCENARIO)["digest"]
    assert any(name in warning for warning in report["warnings"])


@pytest.mark.parametrize("name", ["share.session.timeout.ms", "streams.session.timeout.ms"])
def test_a_groups_settings_for_other_protocols_change_nothing(name):
    def report(value):
        found = kafkasim.run(SCENARIO | {"groups": {"worker": {"config": {name: value}}}})
        return found["groups"], found["events"]

    assert report(45_000) == report(60_000)
