import json
import re

import pytest

import kafkasim
from kafkasim.lab.harm import Harm
from kafkasim.lab.reruns import play

SLOW_DISK = {"at": 5, "action": "slow_disk", "target": "broker-1", "latency": "200ms"}


def scenario(*timeline, on=([1, 2, 3],), app=None, **rest):
    return {
        "duration": 30,
        "topics": {"t": {"assignment": list(on)}},
        "producers": {"app": {"topics": ["t"], "rate": 4, **(app or {})}},
        "timeline": list(timeline),
        **rest,
    }


def slow(data):
    return [finding for finding in kafkasim.run(data)["findings"] if finding["kind"] == "slow"]


def test_slow_writes_are_told_with_their_cause_and_both_latencies():
    (finding,) = slow(scenario(SLOW_DISK | {"duration": 20}))
    assert (finding["producer"], finding["partition"]) == ("app", "t/0")
    assert finding["count"] == pytest.approx(4 * 20, abs=1)
    assert re.fullmatch(
        r"\d+ records of app were slow to be acknowledged by t/0\. The disk of broker-1 slowed down"
        r" at 5\.0 s; from 5\.2 s to 2\d\.\d s, most writes to t/0 took about 20\d ms, where the"
        r" producer's median had been \d\.\d ms\.",
        finding["explanation"],
    )


def test_one_slow_partition_is_found_among_prompt_ones():
    app = {"rate": 8, "config": {"partitioner.class": "RoundRobinPartitioner"}}
    (finding,) = slow(scenario(SLOW_DISK, on=([1], [2], [3]), app=app))
    assert finding["partition"] == "t/0"


def test_a_second_spell_is_held_against_the_time_before_the_first():
    first, second = SLOW_DISK | {"duration": 30}, SLOW_DISK | {"at": 45, "duration": 15}
    (finding,) = slow(scenario(first, second, duration=65))
    assert finding["count"] == pytest.approx(4 * 45, abs=2)


@pytest.mark.parametrize(
    "data",
    [
        scenario(SLOW_DISK | {"duration": 8}),
        scenario(SLOW_DISK | {"latency": "30ms"}),
        scenario(network={"latency": "100ms"}),
        scenario({"at": 5, "action": "crash", "target": "broker-1"}),
        scenario({"at": 5, "action": "set_config", "target": "app", "config": {"linger.ms": 200}}),
        scenario(
            {"at": 5, "action": "set_quota", "client_id": "app", "producer_byte_rate": "200B/s"},
            duration=60,
        ),
    ],
    ids=["brief", "slight", "always so", "failover", "asked for", "quota"],
)
def test_other_waits_are_not_called_slow(data):
    assert slow(data) == []


def test_making_the_earlier_writes_slow_too_is_no_cure():
    data = scenario(SLOW_DISK, app={"rate": 10})
    lingering = scenario(SLOW_DISK, app={"rate": 10, "config": {"linger.ms": 100}})
    base, run = (play(json.dumps(each)) for each in (data, lingering))
    (finding,) = base.report["findings"]
    assert Harm(finding, base).objection(run) == "only hides it: writes take just as long"
