"""Bugs in the controllers, the coordinator and the consumer, which the checker has to notice."""

from dataclasses import replace

import pytest

from kafkasim_actors.clients.consumer.assignors import assign_range
from kafkasim_actors.controller.election import Election
from kafkasim_actors.controller.kraft.leader import QuorumLeader
from kafkasim_actors.controller.kraft.voter import Voter
from kafkasim_actors.controller.on_zookeeper.controller import ControllerElection
from kafkasim_actors.controller.view import View
from kafkasim_actors.coordinator.group.classic_group import ClassicGroup
from kafkasim_actors.zookeeper.server import check_op
from kafkasim_protocol.messages.zookeeper import Verb
from kafkasim_protocol.metadata.records import OffsetCommitRecord
from kafkasim_protocol.names import NO_LEADER
from tests.check.planting import assert_caught, fault, reader, report_with, story


class ElectOutsideTheIsr(View):
    def change(self, target, election=None, unclean_shutdown=NO_LEADER):
        return super().change(target, Election.UNCLEAN, unclean_shutdown)


class KeepTheLeaderEpoch(View):
    def change(self, target, election=None, unclean_shutdown=NO_LEADER):
        changes = super().change(target, election, unclean_shutdown)
        return [new._replace(leader_epoch=target.leader_epoch) for new in changes]


class TrustAnUncleanShutdown(View):
    def change(self, target, election=None, unclean_shutdown=NO_LEADER):
        return super().change(target, election)


class LetTheClusterOverrideATopic(View):
    def topic_config(self, topic):
        unclean = self.config.unclean_leader_election_enable
        return replace(super().topic_config(topic), unclean_leader_election_enable=unclean)


class IgnoreTheGeneration(ClassicGroup):
    def check_commit(self, request):
        return 0


def give_every_partition_to_everyone(topics, members):
    return {member.member_id: ["t/0", "t/1"] for member in members}


class WinWithOneVote(Voter):
    def has_won(self, votes):
        return True


class VoteForAStaleLog(Voter):
    def grants(self, request):
        return super().grants(request._replace(last_epoch=1 << 30))


class VoteTwice(Voter):
    def grants(self, request):
        return True


class CommitWithoutAMajority(QuorumLeader):
    majority = 1


class AnswerBeforeTheCommit(QuorumLeader):
    def append(self, records, then):
        if any(isinstance(record, OffsetCommitRecord) for record in records):
            then()
            super().append(records, lambda: None)
        else:
            super().append(records, then)


class StandAtOnce(ControllerElection):
    def watch(self):
        self.stand()


def overwrite_an_ephemeral_node(tree, op):
    return 0 if op.verb == Verb.CREATE_EPHEMERAL else check_op(tree, op)


def ignore_the_controller_epoch_too(tree, op):
    return 0


ONLY_A_STALE_REPLICA = story(
    fault(1, "stop", "broker-3", 39), fault(20, "crash", ["broker-1", "broker-2"])
)
UNCLEAN_BUT_NOT_FOR_THIS_TOPIC = ONLY_A_STALE_REPLICA | {
    "cluster": {"brokers": 3, "config": {"unclean.leader.election.enable": True}},
    "topics": {
        "t": {"assignment": [[1, 2, 3]], "config": {"unclean.leader.election.enable": False}}
    },
}
ZOMBIE = story(
    fault(10, "freeze", "reader-1", 20),
    consumers=reader(instances=2, interval="300ms", commit_every=1),
)
NEWCOMER = story(
    {"at": 2, "action": "add_broker", "id": 4},
    fault(5, "stop", "broker-2"),
    duration=30,
    metadata="zookeeper",
)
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
# Messages take so long that several stand in one epoch before any hears of another.
SPLIT_VOTE = story(
    fault(1, "slow_network", "controllers", latency="200ms"),
    fault(2, "crash", "controller"),
    duration=10,
    controllers=3,
)

BUGS = [
    ({View: ElectOutsideTheIsr}, "clean_election", ONLY_A_STALE_REPLICA),
    ({View: LetTheClusterOverrideATopic}, "clean_election", UNCLEAN_BUT_NOT_FOR_THIS_TOPIC),
    ({View: KeepTheLeaderEpoch}, "one_leader_per_epoch", story(fault(5.01, "crash", "broker-1"))),
    ({View: TrustAnUncleanShutdown}, "committed_records_survive", "last-replica-standing"),
    ({ClassicGroup: IgnoreTheGeneration}, "commits_are_fenced", ZOMBIE),
    (
        {assign_range: give_every_partition_to_everyone},
        "one_owner_per_generation",
        story(consumers=reader(instances=2), duration=10),
    ),
    (
        {Voter: WinWithOneVote, QuorumLeader: CommitWithoutAMajority},
        "one_controller_per_epoch",
        APART,
    ),
    (
        {QuorumLeader: CommitWithoutAMajority},
        "committed_on_a_majority",
        story(fault(5, "isolate", "controller", **{"from": "controllers"}), controllers=3),
    ),
    (
        {QuorumLeader: AnswerBeforeTheCommit},
        "acknowledged_is_committed",
        story(consumers=reader(), duration=15, controllers=3),
    ),
    ({Voter: VoteForAStaleLog}, "committed_metadata_survives", STALE_VOTER),
    ({Voter: VoteForAStaleLog}, "quorum_votes_are_sound", STALE_VOTER | {"duration": 40}),
    ({Voter: WinWithOneVote}, "quorum_votes_are_sound", story(duration=1, controllers=3)),
    ({Voter: VoteTwice}, "quorum_votes_are_sound", SPLIT_VOTE),
    (
        {check_op: ignore_the_controller_epoch_too, ControllerElection: StandAtOnce},
        "deposed_controller_is_fenced",
        NEWCOMER,
    ),
]


@pytest.mark.parametrize(
    ("bug", "invariant", "scenario"),
    BUGS,
    ids=[next(iter(bug.values())).__name__ for bug, _, _ in BUGS],
)
def test_a_planted_bug_is_caught(bug, invariant, scenario):
    assert_caught(bug, invariant, scenario)


def test_the_controller_epoch_alone_fences_a_second_controller():
    bug = {ControllerElection: StandAtOnce, check_op: overwrite_an_ephemeral_node}
    report = report_with(bug, NEWCOMER)
    assert report["controller"]["epoch"] == 4
    assert report["violations"] == []
