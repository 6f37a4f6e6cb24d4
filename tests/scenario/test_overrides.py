import pytest

from kafkasim.errors import InputError
from kafkasim.spec.expectations import Bounds
from kafkasim.spec.loader import parse_scenario

BASE = """\
topics:
  eu: &shared {partitions: 2}
  eu.orders: *shared
  config: {}
producers:
  app: {topics: eu, rate: 5}
timeline:
  - {at: 2 ticks, action: crash, target: broker-1}
expect:
  records.lost: 0
"""


def load(*overrides):
    return parse_scenario(BASE, "f.yaml", overrides=overrides)


def test_names_and_settings_may_contain_dots():
    topics = load(
        "topics.eu.orders.config.retention.ms=5",
        "topics.us.orders.partitions=4",
        "topics.config.config.flush.ms=1",
    ).topics
    assert {name: topic.to_data() for name, topic in topics.items()} == {
        "eu": {"partitions": 2},
        "eu.orders": {"partitions": 2, "config": {"retention.ms": "5"}},
        "config": {"config": {"flush.ms": "1"}},
        "us.orders": {"partitions": 4},
    }


def test_lists_go_by_index():
    first, added = load("timeline[0].duration=1m", "timeline.1={at: 9, note: hi}").timeline
    assert (first.action.duration, added.at, added.note) == (60 * 10**9, 9 * 10**9, "hi")


def test_values_are_yaml_only_when_bracketed_quoted_or_null():
    scenario = load("description=a: b=c #1", "producers.app.topics=[on, b]", "producers.app.rate=")
    assert scenario.description == "a: b=c #1"
    assert (scenario.producers["app"].topics, scenario.producers["app"].rate) == (("on", "b"), None)


def test_a_new_tick_applies_to_the_whole_file():
    assert load("tick=5ms").timeline[0].at == 10_000_000


def test_expectations_and_their_bounds():
    scenario = load("expect.records.lost.max=3", "expect.producers.app.latency_ms.max=7")
    assert scenario.expect == {"records.lost": Bounds(max=3), "producers.app.latency_ms.max": 7}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("duration", "duration: must have the form PATH=VALUE"),
        ("duraton=5", "duraton: unknown field; did you mean duration?"),
        ("topics.eu.partitons=5", "topics.eu.partitons: unknown field; did you mean partitions?"),
        ("producers.app.config.acks=2", "producers.app.config.acks: must be all, -1, 0 or 1"),
        ("producers.app.rate.x=1", "producers.app.rate: is a single value"),
        ("producers.app.topics=[a", "producers.app.topics: is not valid YAML"),
        ("timeline.5.at=1", "timeline.5: must be an index from 0 to 1"),
    ],
)
def test_a_wrong_override_is_blamed_rather_than_the_file(override, message):
    with pytest.raises(InputError) as caught:
        load(override)
    assert str(caught.value).startswith(f"--set {message}")
