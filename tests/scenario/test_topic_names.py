import pytest

from kafkasim.errors import InputError
from kafkasim.spec.loader import load_scenario, parse_action

BASE = {"topics": {"orders": {}}}
ILLEGAL = ["my orders", "orders,audit", "ordérs", "..", "x" * 250]


def actions(topic):
    """Each with the field that names the topic."""
    return [
        ("topic", {"action": "create_topic", "topic": topic}),
        ("topic", {"action": "delete_topic", "topic": topic}),
        ("topic", {"action": "add_partitions", "topic": topic, "partitions": 2}),
        ("topic", {"action": "set_config", "topic": topic, "config": {"retention.ms": 1}}),
        ("topic", {"action": "produce", "topic": topic}),
        ("topic", {"action": "reset_offsets", "topic": topic, "group": "g", "to": 0}),
        ("topic", {"action": "fail_requests", "target": "brokers", "error": "X", "topic": topic}),
        ("topics", {"action": "add_producer", "name": "p", "topics": topic}),
        ("topics.1", {"action": "add_consumer", "name": "c", "topics": ["orders", topic]}),
        ("partition", {"action": "reassign", "partition": f"{topic}/0", "replicas": [1]}),
        ("partition", {"action": "elect_leaders", "partition": f"{topic}/0"}),
        ("target", {"action": "crash", "target": f"leader:{topic}/0"}),
        ("from.0", {"action": "isolate", "target": "broker-1", "from": [f"Follower: {topic}/0"]}),
    ]


def refusal(read, *arguments, **keywords):
    with pytest.raises(InputError) as caught:
        read(*arguments, **keywords)
    return str(caught.value)


@pytest.mark.parametrize("topic", ILLEGAL, ids=lambda topic: topic[:12])
def test_a_name_that_kafka_refuses_is_refused_with_its_place(topic):
    places = {
        f"topics.{topic}": {"topics": {topic: {}}},
        "producers.p.topics": {"producers": {"p": {"topics": topic}}},
        "consumers.c.topics.0": {"consumers": {"c": {"topics": [topic]}}},
    }
    for place, part in places.items():
        assert refusal(load_scenario, BASE | part).startswith(f"{place}: INVALID_TOPIC_EXCEPTION")
    for field, action in actions(topic):
        start = f"{field}: INVALID_TOPIC_EXCEPTION"
        assert refusal(parse_action, action, 1).startswith(start)
        timeline = {"timeline": [{"at": 1, **action}]}
        assert refusal(load_scenario, BASE | timeline).startswith(f"timeline.0.{start}")


@pytest.mark.parametrize("topic", ["Orders_v2.eu-1", "x" * 249, "...", 2024], ids=str)
def test_a_legal_name_is_taken_everywhere(topic):
    timeline = [{"at": 1, **action} for _, action in actions(topic)]
    assert list(load_scenario({"topics": {topic: {}}, "timeline": timeline}).topics) == [str(topic)]


@pytest.mark.parametrize("written", ["a, b", "a,b", "a b", "a; b", "a|b", "[a, b]", ["'a','b'"]])
def test_what_looks_like_a_list_gets_a_hint(written):
    message = refusal(load_scenario, BASE | {"consumers": {"c": {"topics": written}}})
    assert message.endswith("a list goes in brackets, with no quotes around it: [a, b]")


def test_the_hint_fits_the_field():
    targets = {"action": "crash", "target": "leader:a/0, broker-2"}
    assert refusal(parse_action, targets, 1).endswith(": [leader:a/0, broker-2]")
    assert "only one topic" in refusal(parse_action, {"action": "produce", "topic": "a, b"}, 1)
    assert "brackets" not in refusal(parse_action, {"action": "produce", "topic": "é"}, 1)


@pytest.mark.parametrize("path", ["partitions.a b/0.leader", "groups.g.committed.a,b/0"])
def test_an_expectation_cannot_name_one(path):
    assert "a report has no such value" in refusal(load_scenario, BASE | {"expect": {path: 1}})
