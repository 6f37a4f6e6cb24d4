import pytest

from kafkasim.errors import InputError
from kafkasim.spec.expectations import Bounds, check
from kafkasim.spec.loader import load_scenario, parse_scenario

REPORT = {
    "digest": "0123",
    "records": {"lost": 0, "acked": 10},
    "controller": {"active": None},
    "brokers": {"1": {"up": True}},
    "partitions": {
        "eu.orders/0": {"leader": None, "isr": [2], "logs": {"2": {"log_end_offset": 7}}}
    },
    "producers": {"a.b": {"errors": {"DELIVERY_TIMEOUT": 2}, "latency_ms": {"max": 0.1}}},
    "groups": {"g.1": {"state": "Stable", "committed": {"eu.orders/0": 5}}},
    "faults": [{"id": 1, "hits": 3}],
    "findings": [{"kind": "lost"}, {"kind": "skipped"}],
    "violations": [],
}


def read(line):
    return parse_scenario(f"topics:\nexpect:\n  {line}", "f.yaml")


def outcome(line):
    scenario = read(line)
    assert load_scenario(scenario.to_data()) == scenario
    [only] = check(REPORT, scenario.expect)
    return only


@pytest.mark.parametrize(
    "line",
    [
        "records.acked: '10'",
        "records.acked: {min: 10, max: '1e1'}",
        "records: {lost: 0}",
        "digest: 0123",
        "controller.active: null",
        "brokers.1.up: 'True'",
        "partitions.eu.orders/0.isr: 2",
        "partitions.eu.orders/0.logs.2.log_end_offset: 7",
        "producers.a.b.latency_ms.max: 0.1",
        "producers.a.b.errors.NOT_ENOUGH_REPLICAS: 0",
        "producers.a.b.errors: {DELIVERY_TIMEOUT: 2}",
        "groups.g.1.committed.eu.orders/0: 5",
        "groups.g.1.state: stable",
        "faults.0.hits: 3",
        "findings: {min: 2}",
        "violations: 0",
        "violations: []",
    ],
)
def test_expectations_that_hold(line):
    assert outcome(line).passed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("records.acked: {min: 11}", "expected at least 11, got 10"),
        ("records.acked: {min: 1, max: 9}", "expected 1 to 9, got 10"),
        ("records.lost: null", "expected null, got 0"),
        ("digest: 123", 'expected "123", got "0123"'),
        ("brokers.1.up: false", "expected false, got true"),
        ("partitions.eu.orders/0.leader: {max: 3}", "expected at most 3, got null"),
        ("partitions.eu.orders/0.isr: [2, 3]", "expected [2, 3], got [2]"),
        ("producers.a.b.errors: {}", 'expected {}, got {"DELIVERY_TIMEOUT": 2}'),
        ("findings: 0", "expected 0, got 2"),
        ("faults.1.hits: 3", "expected 3, but faults has no 1"),
        ("producers.x.errors.DELIVERY_TIMEOUT: 0", "expected 0, but producers has no x"),
        ("groups.g1.state: null", "expected null, but groups has no g1; did you mean g.1?"),
    ],
)
def test_expectations_that_fail_say_why(line, message):
    result = outcome(line)
    assert not result.passed
    assert result.message == f"{line.partition(':')[0]}: {message}"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("records.lots: 0", "did you mean records.lost?"),
        ("groups.a.b.lagg: {max: 0}", "did you mean groups.a.b.lag?"),
        ("partitions.orders.leader: 1", "did you mean partitions.orders/0.leader?"),
        ("producers.a.latency_ms: {max: 5}", "did you mean producers.a.latency_ms."),
        ("producers.a.errors.NOT_ENOUGH_REPLICA: 0", "did you mean NOT_ENOUGH_REPLICAS?"),
        ("xyz: 1", "paths start with"),
        ("records.lost: false", "must be a number"),
        ("records.lost: {min: 2, max: 1}", "can never hold"),
        ("records.lost: {most: 2}", "bounds have min and max"),
        ("brokers.1.up: {min: 1}", "must be true or false"),
    ],
)
def test_an_expectation_that_can_never_hold_is_refused_at_load(line, message):
    with pytest.raises(InputError, match=r"^f\.yaml, line 3: expect\.") as caught:
        read(line)
    assert message in str(caught.value)


def test_an_outcome_as_data():
    [result] = check(REPORT, {"findings": Bounds(max=1)})
    assert result.to_data() == {
        "path": "findings",
        "expected": {"max": 1},
        "actual": 2,
        "passed": False,
        "message": "findings: expected at most 1, got 2",
    }
