import pytest

from kafkasim.lab.causes import Causes
from kafkasim.lab.harm import Harm
from kafkasim.lab.reruns import Reruns
from kafkasim.spec.loader import load_scenario
from tests.search.searching import in_turn

SHOP = {
    "duration": 12,
    "cluster": {"brokers": 2},
    "topics": {"orders": {"assignment": [[1]]}},
    "producers": {
        "app": {"topics": ["orders"], "rate": 1, "config": {"enable.idempotence": False}}
    },
}
DUPLICATE = {
    "action": "fail_requests",
    "target": "broker-1",
    "api": "Produce",
    "error": "REQUEST_TIMED_OUT",
    "after_write": True,
    "count": 1,
}
HARMLESS = {"action": "slow_disk", "target": "broker-2", "latency": "1ms"}


def causes(kind, *timeline, **fields):
    """Of each finding of that kind."""
    scenario = load_scenario(SHOP | fields | {"timeline": timeline})
    reruns = Reruns(in_turn, lambda *_: None)
    (base,) = reruns.of([scenario.to_data()])
    search = Causes(scenario, base, reruns)
    return [search.of(Harm(f, base)) for f in base.report["findings"] if f["kind"] == kind]


def test_positions_are_as_written_among_notes_expectations_and_steps_out_of_order():
    assert causes(
        "duplicated",
        {"at": 9, **HARMLESS},
        {"at": 1, "note": "Hello."},
        {"at": 4.5, "expect": {"records.lost": 5}, **DUPLICATE},
        {"at": 2, "expect": {"records.lost": 0}},
        {"at": 99, **DUPLICATE},
    ) == [[2]]


def test_harm_that_needs_no_step_has_no_cause():
    late = {"late": {"topics": ["orders"], "start": 3}}
    assert causes("skipped", {"at": 1, **HARMLESS}, consumers=late) == [[]]


def test_a_step_that_a_cause_needs_is_a_cause():
    assert causes(
        "duplicated",
        {"at": 1, "action": "add_producer", "name": "idle", "topics": ["orders"], "rate": 0},
        {"at": 1, "action": "add_producer", "name": "new", **SHOP["producers"]["app"]},
        {"at": 4.5, "client": "new", **DUPLICATE},
    ) == [[1, 2]]


def test_a_fault_is_not_blamed_for_what_it_would_do_if_it_were_never_healed():
    # Without the first fault, which cannot start, and the second, the third would have id 1.
    assert causes(
        "duplicated",
        {"at": 1, "action": "crash", "target": "follower:orders/0"},
        {"at": 1, **HARMLESS},
        {"at": 2.2, **DUPLICATE, "count": 3},
        {"at": 2.4, "action": "heal", "fault": 2},
        {"at": 6.5, **DUPLICATE},
    ) == [[4]]


def test_a_heal_is_a_cause_when_the_harm_needs_it():
    assert causes(
        "lost",
        {"at": 8, "action": "heal", "fault": 2},
        {"at": 1, **HARMLESS},
        {"at": 2, "action": "heal", "fault": 1},
        {"at": 5, "action": "wipe_disk", "target": "broker-1"},
        duration=25,
    ) == [[0, 3]]


@pytest.mark.slow
def test_a_long_timeline_is_whittled_down():
    steps = [{"at": n / 10, **HARMLESS} for n in range(70)]
    steps[17] = {"at": 1, "action": "add_producer", "name": "new", **SHOP["producers"]["app"]}
    steps[52] = {"at": 4.5, "client": "new", **DUPLICATE}
    assert causes("duplicated", *steps) == [[17, 52]]


@pytest.mark.slow
def test_two_losses_on_one_partition_each_have_their_own_cause():
    cut = {"action": "isolate", "target": "leader:orders/0", "from": "servers", "duration": 20}
    found = causes(
        "lost",
        {"at": 5, **cut},
        {"at": 60, **cut, "duration": 14},
        duration=100,
        topics={"orders": {"assignment": [[1, 2]]}},
        producers={"app": {"topics": ["orders"], "rate": 2, "config": {"acks": 1}}},
    )
    assert found == [[0], [1]]
