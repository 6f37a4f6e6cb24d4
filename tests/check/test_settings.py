"""The checker reads settings by itself, so its answers are written out here by hand."""

import pytest

from kafkasim.check.settings import ClusterSettings


def on_broker_1(file, dynamic):
    settings = ClusterSettings({})
    for resource, values in dynamic.items():
        settings.commit(resource, values)
    settings.heard(1, file, dynamic)
    return settings


@pytest.mark.parametrize(
    ("file", "dynamic", "retention_ms"),
    [
        ({}, {}, 604_800_000),
        ({"log.retention.hours": "1"}, {}, 3_600_000),
        ({"log.retention.hours": "1", "log.retention.minutes": "2"}, {}, 120_000),
        ({"log.retention.minutes": "2", "log.retention.ms": "1e3"}, {}, 1000),
        ({"log.retention.ms": "1"}, {"brokers": {"log.retention.ms": "2"}}, 2),
        ({}, {"brokers": {"log.retention.ms": "2"}, "broker:1": {"log.retention.ms": "3"}}, 3),
        ({}, {"brokers": {"log.retention.ms": "2"}, "broker:2": {"log.retention.ms": "3"}}, 2),
        ({}, {"broker:1": {"log.retention.ms": "3"}, "topic:t": {"retention.ms": "4"}}, 4),
    ],
)
def test_precedence(file, dynamic, retention_ms):
    assert on_broker_1(file, dynamic).on_broker(1, "t").retention_ms == retention_ms


def test_a_broker_is_held_to_what_it_has_heard():
    settings = on_broker_1({}, {"topic:t": {"retention.ms": "4"}})
    settings.commit("topic:t", {"retention.ms": "5"})
    assert settings.on_broker(1, "t").retention_ms == 4
    assert settings.on_controller("t").retention_ms == 5


def test_a_broker_is_not_believed_about_a_deleted_topics_settings():
    settings = on_broker_1({}, {"topic:t": {"retention.ms": "4"}})
    settings.remove_topic("t")
    assert settings.on_broker(1, "t").retention_ms == 604_800_000
