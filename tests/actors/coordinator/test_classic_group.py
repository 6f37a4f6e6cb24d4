import pytest

from kafkasim_actors.coordinator.group.classic_group import ClassicGroup
from kafkasim_actors.coordinator.group.offsets import expired_offsets
from kafkasim_actors.kernel.time import NEVER, SECOND, timestamp_at
from kafkasim_protocol.consumer_protocol import Subscription, encode_subscription
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.heartbeat import HeartbeatRequest
from kafkasim_protocol.messages.join_group import GroupProtocol, JoinGroupRequest
from kafkasim_protocol.messages.leave_group import LeaveGroupRequest
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitRequest
from kafkasim_protocol.messages.sync_group import SyncGroupRequest
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.metadata.records import GroupRecord, OffsetCommitRecord
from kafkasim_protocol.settings import BrokerConfig

REBALANCING = Error.REBALANCE_IN_PROGRESS


class Coordinator:
    """Hosts one group. Sessions last 10 s and the rebalance timeout is 20 s."""

    def __init__(self, **config):
        self.config = BrokerConfig(**config)
        self.time, self.alarm, self.ids_given = 0, NEVER, 0
        self.image = GroupImage()
        self.ids, self.instances, self.joined, self.synced = {}, {}, {}, {}
        self.group = ClassicGroup(self, GroupRecord("g"))

    def now(self):
        return self.time

    def new_member_id(self, prefix):
        self.ids_given += 1
        return f"{prefix}-{self.ids_given}"

    def emit(self, event):
        pass

    def timestamp(self):
        return timestamp_at(self.time)

    def store(self, record, then):
        self.image.apply(record)
        if then:
            then(0)

    def wake(self, group, when):
        self.alarm = min(self.alarm, when)

    def wait(self, seconds, heartbeating=""):
        for _ in range(seconds):
            self.time += SECOND
            while self.alarm <= self.time:
                self.alarm = NEVER
                self.group.expire()
            for name in heartbeating:
                self.heartbeat(name)

    def identity(self, name):
        return "g", self.ids.get(name, ""), self.instances.get(name)

    def join_once(self, name, protocols=("range",), topic="t"):
        def respond(response):
            self.joined[name] = response
            self.ids[name] = response.member_id

        metadata = encode_subscription(Subscription((topic,)))
        offered = tuple(GroupProtocol(protocol, metadata) for protocol in protocols)
        self.joined.pop(name, None)
        identity = self.identity(name)
        self.group.join(
            JoinGroupRequest(*identity, name, 10_000, 20_000, "consumer", offered), respond
        )
        return self.joined.get(name)

    def join(self, name, **offer):
        response = self.join_once(name, **offer)
        if response and response.error == Error.MEMBER_ID_REQUIRED:
            return self.join_once(name, **offer)
        return response

    def sync(self, name):
        assignments = {member_id: each.encode() for each, member_id in self.ids.items()}
        request = SyncGroupRequest(*self.identity(name), self.generation, assignments)
        self.synced.pop(name, None)
        self.group.sync(request, lambda response: self.synced.update({name: response}))
        return self.synced.get(name)

    def heartbeat(self, name, behind=0):
        generation = self.generation - behind
        return self.group.heartbeat(HeartbeatRequest(*self.identity(name), generation))

    def commit(self, name):
        generation = self.generation if name else -1
        request = OffsetCommitRequest(*self.identity(name), generation, ())
        return self.group.check_commit(request)

    def leave(self, name):
        return self.group.leave(LeaveGroupRequest(*self.identity(name), ""))

    @property
    def generation(self):
        return self.group.generation

    @property
    def status(self):
        clients = "".join(sorted(member.client_id for member in self.group.members.values()))
        return self.group.state, self.generation, clients


def completing(names="ab", static="", **config):
    host = Coordinator(group_initial_rebalance_delay_ms=0, **config)
    host.instances = {name: name for name in static}
    for name in names:
        host.join(name)
    host.wait(1)
    return host


def stable(names="ab", static="", **config):
    host = completing(names, static, **config)
    for name in names:
        host.sync(name)
    return host


def preparing():
    host = stable()
    host.join("c")
    return host


def test_a_first_join_gets_an_id_and_the_group_then_waits_3_seconds():
    host = Coordinator()
    assert host.join_once("a")[:2] == (Error.MEMBER_ID_REQUIRED, "a-1")
    assert host.join_once("a") is None
    host.wait(2)
    assert host.status == ("PreparingRebalance", 0, "a")
    host.wait(1)
    assert host.status == ("CompletingRebalance", 1, "a")


def test_newcomers_extend_the_first_wait_up_to_the_rebalance_timeout():
    host = Coordinator()
    for number in range(20):
        assert host.generation == 0
        host.join(f"m{number}")
        host.wait(1)
    assert host.generation == 1


def test_only_the_leader_sees_the_members_and_its_sync_answers_all():
    host = completing()
    assert [len(host.joined[name].members) for name in "ab"] == [2, 0]
    assert host.sync("b") is None
    assert host.sync("a") == (0, b"a")
    assert host.synced["b"] == (0, b"b")
    assert host.status == ("Stable", 1, "ab")


@pytest.mark.parametrize(
    ("group", "heartbeat", "commit", "sync"),
    [
        (preparing, REBALANCING, 0, (REBALANCING, b"")),
        (completing, 0, REBALANCING, None),
        (stable, 0, 0, (0, b"b")),
    ],
)
def test_what_each_state_answers(group, heartbeat, commit, sync):
    host = group()
    assert (host.heartbeat("b"), host.commit("b"), host.sync("b")) == (heartbeat, commit, sync)


def test_the_member_is_checked_before_the_generation():
    host = preparing()
    assert host.heartbeat("stranger", behind=1) == Error.UNKNOWN_MEMBER_ID
    assert host.heartbeat("a", behind=1) == Error.ILLEGAL_GENERATION
    assert host.leave("stranger") == Error.UNKNOWN_MEMBER_ID


def test_a_rebalance_ends_when_all_have_rejoined_and_keeps_its_leader():
    host = preparing()
    assert host.join("b") is None
    assert host.join("a").leader == host.ids["a"]
    assert host.status == ("CompletingRebalance", 2, "abc")


def test_a_member_that_heartbeats_but_never_rejoins_is_dropped_at_the_rebalance_timeout():
    host = preparing()
    host.join("b")
    host.wait(19, heartbeating="a")
    assert host.status == ("PreparingRebalance", 1, "abc")
    host.wait(1)
    assert host.status == ("CompletingRebalance", 2, "bc")
    assert host.joined["c"].leader == host.ids["b"]


def test_a_leader_that_never_syncs_is_dropped():
    host = completing()
    host.sync("b")
    host.wait(20, heartbeating="a")
    assert host.status == ("PreparingRebalance", 1, "b")
    assert host.synced["b"].error == REBALANCING


def test_a_silent_member_goes_when_its_session_ends():
    host = stable()
    host.wait(9, heartbeating="a")
    assert host.status == ("Stable", 1, "ab")
    host.wait(1)
    assert host.status == ("PreparingRebalance", 1, "a")


def test_a_rejoin_rebalances_only_for_the_leader_or_a_new_subscription():
    for name, topic, state in (("b", "t", "Stable"), ("a", "t", "Prep"), ("b", "u", "Prep")):
        host = stable()
        host.join(name, topic=topic)
        assert host.group.state.startswith(state)


def test_the_last_to_leave_makes_an_empty_generation_that_anyone_may_commit_to():
    host = stable("a")
    assert host.commit("") == Error.UNKNOWN_MEMBER_ID
    host.leave("a")
    assert host.status == ("Empty", 2, "")
    assert host.commit("") == 0


def test_members_vote_among_the_protocols_that_all_support():
    host = Coordinator()
    host.join("a", protocols=("sticky", "range", "roundrobin"))
    host.join("b", protocols=("roundrobin", "range"))
    host.join("c", protocols=("sticky", "roundrobin", "range"))
    assert host.join("d", protocols=("sticky",)).error == Error.INCONSISTENT_GROUP_PROTOCOL
    host.wait(6)
    assert host.joined["a"].protocol == "roundrobin"


def test_a_full_group_refuses_a_newcomer_and_stays_stable():
    host = stable(group_max_size=2)
    assert host.join("c").error == Error.GROUP_MAX_SIZE_REACHED
    assert host.status == ("Stable", 1, "ab")


def test_in_a_rebalance_a_full_groups_places_go_to_the_first_who_join():
    host = stable(group_max_size=2)
    host.join("a")  # The leader, so a rebalance begins.
    assert host.join("c") is None
    assert host.join("b").error == Error.GROUP_MAX_SIZE_REACHED
    assert host.status == ("CompletingRebalance", 2, "ac")


def test_a_static_member_returns_to_its_assignment_and_fences_its_old_self():
    host = stable(static="ab")
    host.ids["old"], host.instances["old"] = host.ids.pop("a"), "a"
    response = host.join("a")
    assert (response.member_id, response.generation, response.skip_assignment) == ("a-3", 1, True)
    assert host.sync("a") == (0, b"a")
    assert host.status == ("Stable", 1, "ab")
    assert host.heartbeat("old") == host.commit("old") == Error.FENCED_INSTANCE_ID


def test_a_static_member_outlasts_the_rebalance_timeout():
    host = stable(static="b")
    host.join("a")
    host.wait(20, heartbeating="b")
    assert host.status == ("CompletingRebalance", 2, "ab")


def test_an_operator_removes_a_static_member_by_its_instance_id():
    host = stable(static="b")
    del host.ids["b"]
    assert host.leave("b") == 0
    assert host.status == ("PreparingRebalance", 1, "a")
    assert host.leave("b") == Error.UNKNOWN_MEMBER_ID


def test_a_stored_generation_carries_on_under_a_new_coordinator():
    host = stable()
    host.wait(9)
    host.group = ClassicGroup(host, host.image.groups["g"])
    host.wait(9)  # Sessions start afresh.
    assert (host.heartbeat("a"), host.sync("b")) == (0, (0, b"b"))


def test_offsets_expire_if_unsubscribed_and_then_from_when_the_group_emptied():
    host = stable("a")
    offsets = (CommittedOffset("t/0", 1), CommittedOffset("old/0", 1))
    committed = timestamp_at(host.time)
    host.image.apply(OffsetCommitRecord("g", offsets, committed))
    assert expired_offsets(host.group, host.image, committed - 1) == ()
    assert expired_offsets(host.group, host.image, committed) == ("old/0",)
    host.wait(5)
    host.leave("a")
    assert expired_offsets(host.group, host.image, committed + 4999) == ()
    assert expired_offsets(host.group, host.image, committed + 5000) == ("t/0", "old/0")
