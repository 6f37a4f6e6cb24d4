"""A caption says only what has happened, and goes when it stops being true."""

from contextlib import closing, contextmanager

import pytest

from kafkasim.engine import Engine
from kafkasim.errors import InputError
from kafkasim.spec.actions.faults import Crash, Heal
from kafkasim.spec.loader import load_scenario
from kafkasim_actors.kernel.time import SECOND

SLOWER = "producers.app.rate=2"


@contextmanager
def playing(source, *overrides):
    with closing(Engine(load_scenario(source, overrides=overrides))) as engine:

        def caption_at(seconds):
            engine.advance_to(round(seconds * SECOND))
            return engine.caption()

        yield engine, caption_at


def lesson(*captions, **sections):
    return {"topics": {"t": {}}, "lesson": {"captions": list(captions)}, **sections}


def test_a_forbidden_election_is_not_narrated():
    forbidden = "topics.orders.config.unclean.leader.election.enable=false"
    with playing("unclean-election") as (_, at):
        assert at(65).startswith("broker-2 leads, by an unclean election. The 290 acknowledged")
    with playing("unclean-election", forbidden) as (_, at):
        assert at(65).endswith("The partition has no leader, but nothing is lost.")


def test_an_isolated_leader_acknowledges_only_with_acks_1():
    with playing("isolated-leader", SLOWER) as (_, at):
        assert "has acknowledged 30 writes" in at(35)
        assert "has acknowledged 40 writes" in at(40)
    with playing("isolated-leader", SLOWER, "producers.app.config.acks=all") as (_, at):
        assert "has acknowledged nothing without its followers, so 50 records wait" in at(45)


def test_a_leader_that_is_healed_in_time_stays():
    with playing("isolated-leader", SLOWER) as (engine, at):
        assert at(22).startswith("broker-1 loses the other servers")
        engine.apply(Heal())
        assert at(22).endswith("so it is still the leader.")
        assert at(36).endswith("so it is still the leader.")


def test_a_caption_goes_with_the_state_that_it_describes():
    with playing("zookeeper-controller-failover", SLOWER) as (engine, at):
        for second in range(11, 36):
            assert ("nobody is in charge" in at(second)) == (engine.snapshot().active is None)


@pytest.mark.parametrize(
    ("name", "second", "claim"),
    [
        ("slow-disk", 8, "Requests queue behind each other"),
        ("shared-quota", 6, "The broker took the writes"),
        ("shared-quota", 30, "The broker is up"),
        ("follower-restart", 22, "The follower is back"),
        ("last-replica-standing", 20, "The leader is the last replica in sync"),
    ],
)
def test_a_caption_about_a_living_leader_goes_when_it_is_killed(name, second, claim):
    with playing(name) as (engine, at):
        assert claim in at(second)
        engine.apply(Crash(target="broker-1"))
        assert [s for s in range(1, 12) if claim in (at(second + s) or "")] == []


def test_a_size_is_given_with_its_unit():
    with playing("tight-throttle") as (_, at):
        assert at(16).startswith("broker-3 has copied 10.4 MB of 116 MB.")


def test_the_last_known_leader_is_not_called_an_unclean_election():
    with playing("wiped-disk") as (engine, at):
        at(31)
        (elected,) = (e for e in engine.journal.after(0) if e["type"] == "leader_elected")
    assert elected["unclean"] and elected["last_known_leader"]
    assert "as the last known leader" in elected["message"]
    assert "unclean" not in elected["message"]


def test_a_note_is_shown_as_written_until_its_fault_ends():
    timeline = [
        {"at": 1, "note": "{records.lost} stays as it is."},
        {"at": 3, "action": "freeze", "target": "broker-1", "duration": 2, "note": "Frozen."},
    ]
    with playing({"topics": {"t": {}}, "timeline": timeline}) as (_, at):
        assert [at(0.5), at(2), at(4), at(6)] == [None, timeline[0]["note"], "Frozen.", None]


def test_a_caption_is_told_once_and_a_recording_tells_it_again():
    down = {"after": "node_down", "while": {"brokers.1.up": False}, "text": "{event.node} is down."}
    timeline = [{"at": at, "action": "crash", "target": "broker-1", "duration": 2} for at in (1, 5)]
    with playing(lesson(down, timeline=timeline)) as (engine, at):
        assert [at(2), at(4), at(6)] == ["broker-1 is down.", None, "broker-1 is down."]
        told = [e for e in engine.journal.after(0) if e["type"] == "note"]
        recording = engine.recording()
    assert [note["message"] for note in told] == ["broker-1 is down."]
    assert b'"while":{"brokers.1.up":false}' in recording


@pytest.mark.parametrize(
    ("caption", "cause"),
    [
        ({"text": "Hello."}, "needs after or while"),
        ({"after": "node_up", "text": "{records.lots}"}, "did you mean records.lost"),
        ({"while": {"records.lost": 0}, "text": "{event.node}"}, "needs an event in after"),
        ({"after": {"node": "broker-1"}, "text": "Hello."}, "type: is required"),
        ({"after": "leader_elcted", "text": "Hello."}, "did you mean leader_elected"),
        ({"after": {"type": "node_up", "leader": 1}, "text": "Hello."}, "node_up has no leader"),
        ({"after": "node_up", "text": "{event.nod}"}, "node_up has no nod"),
    ],
)
def test_a_caption_that_could_never_be_shown_is_refused(caption, cause):
    with pytest.raises(InputError, match=f"lesson.captions.0.*{cause}"):
        Engine(load_scenario(lesson(caption)))
