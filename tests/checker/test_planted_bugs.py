"""Each test breaks one of Kafka's rules in the model, and the checker has to notice."""

import pytest

import kafkasim
from kafkasim_actors.broker.apis import fetch
from kafkasim_actors.broker.apis.produce import ProduceHandler
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.clients.consumer import assignors
from kafkasim_actors.controller import election, view
from kafkasim_actors.controller.kraft.leader import QuorumLeader
from kafkasim_actors.controller.kraft.voter import Role, Voter
from kafkasim_actors.coordinator.group.classic_group import ClassicGroup
from kafkasim_actors.storage.log import Log
from kafkasim_actors.storage.producer_state import ProducerState
from kafkasim_protocol.metadata.records import OffsetCommitRecord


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


def wrap(patch, owner, name, bug):
    """Replace a function by `bug`, which gets the real one as its first argument."""
    real = getattr(owner, name)
    patch.setattr(owner, name, lambda *args, **options: bug(real, *args, **options))


def raise_the_watermark_early(patch):
    def bug(self, now):
        moved = self.log.high_watermark < self.log.end_offset
        self.log.high_watermark = self.log.end_offset
        return moved

    patch.setattr(Leadership, "maybe_increment_high_watermark", bug)


def elect_outside_the_isr(patch):
    def bug(real, state, can_lead, kind):
        return real(state, can_lead, election.Election.UNCLEAN)

    wrap(patch, election, "elect_leader", bug)


def skip_truncation(patch):
    wrap(patch, fetch, "check_position", lambda real, log, offset, epoch: real(log, offset, -1))


def ignore_sequence_numbers(patch):
    patch.setattr(ProducerState, "check_sequence", lambda self, batch: 0)


def ignore_the_generation(patch):
    patch.setattr(ClassicGroup, "check_commit", lambda self, request: 0)


def read_past_the_watermark(patch):
    wrap(
        patch, Log, "read", lambda real, log, at, below, *rest: real(log, at, log.end_offset, *rest)
    )


def give_every_partition_to_everyone(patch):
    def bug(topics, members):
        return {member.member_id: ["t/0", "t/1"] for member in members}

    patch.setitem(assignors.ASSIGNORS, "range", bug)


def keep_the_leader_epoch(patch):
    def bug(real, old, *rest):
        new = real(old, *rest)
        return new and new._replace(leader_epoch=old.leader_epoch)

    wrap(patch, view, "change_partition", bug)


def never_expand_the_isr(patch):
    patch.setattr(Leadership, "maybe_expand_isr", lambda self, follower: None)


def truncate_to_the_watermark_on_taking_over(patch):
    def bug(real, self, state, log, *rest):
        log.truncate_to(log.high_watermark)
        real(self, state, log, *rest)

    wrap(patch, Leadership, "__init__", bug)


def acknowledge_before_replicating(patch):
    patch.setattr(ProduceHandler, "wait_for_replicas", lambda *args: None)


def trust_an_unclean_shutdown(patch):
    def bug(real, old, new, min_isr, unclean_shutdown):
        return real(old, new, min_isr, -1)

    wrap(patch, election, "_eligible_leader_replicas", bug)


def win_with_one_vote(patch):
    def bug(self, voter):
        if voter == self._process.name:
            self._stand(pre_vote=False) if self.role is Role.PROSPECTIVE else self._lead()

    patch.setattr(Voter, "_count", bug)
    patch.setattr(QuorumLeader, "majority", 1)


def commit_without_a_majority(patch):
    patch.setattr(QuorumLeader, "majority", 1)


def answer_before_the_commit(patch):
    def bug(real, self, records, then):
        if any(isinstance(record, OffsetCommitRecord) for record in records):
            then()
            real(self, records, lambda: None)
        else:
            real(self, records, then)

    wrap(patch, QuorumLeader, "append", bug)


def vote_for_a_stale_log(patch):
    wrap(
        patch, Voter, "grants", lambda real, self, ask: real(self, ask._replace(last_epoch=1 << 30))
    )


LEADER_CRASH = story(fault(5.01, "crash", "broker-1"))
CONTROLLERS = ["controller-1", "controller-2", "controller-3"]
APART = story(
    *(fault(5, "isolate", name, **{"from": "controllers"}) for name in CONTROLLERS), controllers=3
)
# controller-3 misses many commits, and is then the only one whose requests for votes get through.
STALE_VOTER = story(
    fault(1, "crash", "controller-3", 29),
    fault(29, "crash", ["controller-1", "controller-2"], 1),
    fault(
        29, "fail_requests", "controllers", api="Vote", client="controller-1", error="disconnect"
    ),
    fault(
        29, "fail_requests", "controllers", api="Vote", client="controller-2", error="disconnect"
    ),
    consumers=reader(),
    controllers=3,
)

BUGS = [
    (raise_the_watermark_early, "high_watermark_is_replicated", story(duration=5)),
    (
        elect_outside_the_isr,
        "clean_election",
        story(fault(1, "stop", "broker-3", 39), fault(20, "crash", ["broker-1", "broker-2"])),
    ),
    (
        skip_truncation,
        "replicas_agree",
        story(
            fault(5, "isolate", "broker-1", 20, **{"from": "servers"}),
            fault(8, "crash", "broker-1", 30),
            acks=1,
        ),
    ),
    (
        ignore_sequence_numbers,
        "idempotence",
        story(
            fault(
                2,
                "fail_requests",
                "broker-1",
                api="Produce",
                error="disconnect",
                count=1,
                after_write=True,
            ),
            duration=10,
        ),
    ),
    (
        ignore_the_generation,
        "commits_are_fenced",
        story(
            fault(10, "freeze", "reader-1", 20),
            consumers=reader(instances=2, interval="300ms", commit_every=1),
        ),
    ),
    (
        read_past_the_watermark,
        "no_read_past_high_watermark",
        story(fault(2, "crash", "broker-3"), acks=1, consumers=reader(), duration=20),
    ),
    (
        give_every_partition_to_everyone,
        "one_owner_per_generation",
        story(consumers=reader(instances=2), duration=10),
    ),
    (keep_the_leader_epoch, "one_leader_per_epoch", LEADER_CRASH),
    (never_expand_the_isr, "recovery", story(fault(1, "stop", "broker-3", 15), duration=260)),
    (truncate_to_the_watermark_on_taking_over, "committed_records_survive", LEADER_CRASH),
    (
        acknowledge_before_replicating,
        "committed_records_survive",
        story(fault(5, "isolate", "broker-1", **{"from": "servers"}), duration=20),
    ),
    (trust_an_unclean_shutdown, "committed_records_survive", "last-replica-standing"),
    (win_with_one_vote, "one_controller_per_epoch", APART),
    (
        commit_without_a_majority,
        "committed_on_a_majority",
        story(fault(5, "isolate", "controller", **{"from": "controllers"}), controllers=3),
    ),
    (
        answer_before_the_commit,
        "acknowledged_is_committed",
        story(consumers=reader(), duration=15, controllers=3),
    ),
    (vote_for_a_stale_log, "committed_metadata_survives", STALE_VOTER),
]


def violations(scenario):
    """Those found by the end, or by the time that the broken model falls over."""
    with kafkasim.Simulation(scenario) as simulation:
        try:
            report = simulation.run()
        except kafkasim.SimulationError:
            report = simulation.report()
    return {violation["invariant"] for violation in report["violations"]}


@pytest.mark.parametrize(
    ("plant", "invariant", "scenario"), BUGS, ids=[plant.__name__ for plant, _, _ in BUGS]
)
def test_a_planted_bug_is_caught(plant, invariant, scenario, monkeypatch):
    assert kafkasim.run(scenario)["violations"] == []
    plant(monkeypatch)
    assert invariant in violations(scenario)


def test_a_violation_is_an_event_too(monkeypatch):
    raise_the_watermark_early(monkeypatch)
    (event,) = [
        e for e in kafkasim.run(story(duration=2))["events"] if e["type"] == "guarantee_broken"
    ]
    assert event["invariant"] == "high_watermark_is_replicated"
