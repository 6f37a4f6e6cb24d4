"""KIP-848: heartbeats, epochs, static members, mixed groups and a group's own settings."""

from typing import Any

from fidelity.probes.script.configs import APPEND, DELETE, SET, change
from fidelity.probes.script.members import Group, protocols
from fidelity.probes.script.shapes import TIMEOUT, partition, topic
from fidelity.probes.session import Session
from fidelity.wire import Struct

JOIN, LEAVE, PAUSE = 0, -1, -2  # Member epochs.
_GROUP = 32  # A kind of resource.
_TOPIC = "split"


class ConsumerGroup(Group):
    """Its members make up their own ids, and subscribe to a topic with four partitions."""

    def beat(
        self, what: str, member: str, epoch: int, owns: list[int] | None = None, **fields: Any
    ) -> Struct:
        usual: Struct = {"note": "member_epoch heartbeat_interval partitions"}
        if owns is not None:
            held = {"topic_id": self._session.topic_id(_TOPIC), "partitions": owns}
            usual["topic_partitions"] = [held] if owns else []
        options = usual | {"member_id": member, "member_epoch": epoch} | fields
        return self.ask("ConsumerGroupHeartbeat", what, **options)

    def enter(self, what: str, member: str = "one", **fields: Any) -> Struct:
        usual: Struct = {
            "rebalance_timeout": TIMEOUT,
            "subscribed_topic_names": [_TOPIC],
            "owns": [],
        }
        return self.beat(what, member, JOIN, **usual | fields)

    def show(self, what: str, note: str = "", **options: Any) -> None:
        self._wait_for_writes()
        note = f"group_state group_epoch assignment_epoch assignor_name {note}"
        self.ask("ConsumerGroupDescribe", what, group_ids=[self._name], note=note, **options)


def run(session: Session) -> None:
    session.call("CreateTopics", topics=[topic(_TOPIC, [1], [1], [1], [1])], timeout=TIMEOUT)
    session.settle()
    _refused(ConsumerGroup(session, "choosy"))
    ConsumerGroup(session, "").enter("no group id")
    group = ConsumerGroup(session, "modern")
    _reconciling(group)
    _commits(group)
    _fencing(group)
    _static_members(ConsumerGroup(session, "modern-static"))
    _upgrade(ConsumerGroup(session, "upgraded"))
    ConsumerGroup(session, "workers").enter("a group that is not of consumers")
    _settings(session)


def _refused(group: ConsumerGroup) -> None:
    group.beat("an unknown group", "one", 1)
    group.beat("leaving an unknown group", "one", LEAVE)
    group.show("an unknown group")
    group.enter("no member id", "")
    group.enter("no rebalance timeout", rebalance_timeout=-1)
    group.enter("no subscription", subscribed_topic_names=None)
    group.enter("no list of what it owns", owns=None)
    group.enter("joining with partitions", owns=[0])
    group.enter("an empty instance id", instance_id="")
    group.enter("an empty rack", rack_id="")
    group.enter("an unknown assignor", server_assignor="sticky")
    group.enter("a bad regular expression", subscribed_topic_regex="[")
    group.enter("to another broker", at=group.another_broker)
    group.beat("an epoch below -2", "one", -3)
    group.beat("pausing with no instance id", "one", PAUSE)
    group.show("from another broker", at=group.another_broker)
    group.enter("version 0, with no member id", "", version=0, server_assignor="range")
    group.enter("an unknown topic", "two", subscribed_topic_names=["unknown"])
    group.enter("a full group", "three")
    group.show("with the range assignor")


def _reconciling(group: ConsumerGroup) -> None:
    group.enter("joining")
    group.beat("confirming its partitions", "one", 1, [0, 1, 2, 3])
    group.beat("with nothing new", "one", 1)
    group.show("one member", "member_epoch member_type topic_name partitions")
    group.enter("a second member", "two")
    group.show("before the first member has heard")
    group.beat("being told to revoke", "one", 1)
    group.beat("waiting for another to revoke", "two", 2)
    group.beat("still holding what it must revoke", "one", 1, [0, 1, 2, 3])
    group.beat("having revoked", "one", 1, [0, 1])
    group.beat("getting what was revoked", "two", 2)
    group.beat("confirming what was revoked", "two", 2, [2, 3])
    group.show("two members", "member_id member_epoch partitions")
    group.describe("a group of the consumer protocol")
    group.describe("a group of the consumer protocol, in version 5", version=5)
    note = "group_id group_state group_type protocol_type"
    stable = {"types_filter": ["consumer"], "states_filter": ["Stable"]}
    group.list_alike("stable groups of the consumer protocol", note=note, **stable)


def _commits(group: ConsumerGroup) -> None:
    group.commit("the member's epoch", "one", 2)
    group.commit("an earlier member epoch", "one", 1)
    group.commit("a later member epoch", "one", 3)
    group.commit("a member epoch, in version 8", "one", 2, version=8)
    group.commit("an unknown member with an epoch", "stranger", 2)
    group.commit("no member, in a group of the consumer protocol")
    group.offsets("the member's epoch", member="one", epoch=2)
    group.offsets("an earlier member epoch", member="one", epoch=1)
    group.offsets("an unknown member with an epoch", member="stranger", epoch=2)
    group.offsets("no member, in a group of the consumer protocol")
    group.delete_offsets("a topic in use by the consumer protocol", partition(_TOPIC))
    group.delete_offsets("a topic not in use by the consumer protocol", partition("orders"))
    group.delete("a group of the consumer protocol, with members")


def _fencing(group: ConsumerGroup) -> None:
    group.beat("an unknown member", "stranger", 2)
    group.beat("a later epoch", "one", 3)
    group.beat("the epoch before, as if an answer was lost", "one", 1, [0, 1])
    group.beat("the epoch before, with partitions that it lost", "one", 1, [0, 1, 2])
    group.beat("the epoch before, with no list of partitions", "one", 1)
    group.enter("joining again after being fenced")
    group.heartbeat("from a member of the consumer protocol", "one", 2)
    group.leave("a member of the consumer protocol", "two")
    group.beat("after another was removed", "one", 2)
    group.beat("a new subscription", "one", 3, subscribed_topic_names=[_TOPIC, "unknown"])
    group.beat("an unknown member leaving", "stranger", LEAVE)
    group.beat("leaving", "one", LEAVE)
    group.show("an empty group")
    group.commit("no member, in an empty group of the consumer protocol")
    group.delete("an empty group of the consumer protocol")
    group.show("a deleted group")


def _static_members(group: ConsumerGroup) -> None:
    group.enter("a static member", "old", instance_id="one")
    group.enter("an instance id that is in use", "new", instance_id="one")
    group.beat("another's instance id", "new", 1, instance_id="one")
    group.beat("an unknown instance id", "old", 1, instance_id="two")
    group.beat("a static member pausing", "old", PAUSE, instance_id="one")
    group.show("a static member that has paused", "member_epoch instance_id partitions")
    group.enter("a static member that returns", "new", instance_id="one")
    group.beat("a static member's old id", "old", 1, instance_id="one")
    group.beat("a static member leaving for good", "new", LEAVE, instance_id="one")
    group.show("after a static member has left")


def _upgrade(group: ConsumerGroup) -> None:
    classic = group.join("a member that will be upgraded", instance="one")
    group.sync("a member that will be upgraded", classic, 1, instance="one")
    group.show("a classic group")
    group.beat("a classic group, from an unknown member", "stranger", 1)
    group.enter("a classic group", "modern")
    group.show("a mixed group")
    group.heartbeat("a mixed group that is rebalancing", classic, 1, instance="one")
    group.commit("a classic member of a mixed group", classic, 1, instance="one")
    group.commit("a mixed group, with an earlier generation", classic, 0, instance="one")
    group.join(
        "a mixed group, with no protocol in common", instance="one", protocols=protocols("x")
    )
    group.join("a mixed group", classic, instance="one")
    group.sync("a mixed group, with an earlier generation", classic, 1, instance="one")
    group.sync("a mixed group", classic, 2, instance="one")
    group.heartbeat("a mixed group", classic, 2, instance="one")
    group.beat("the last of its kind leaving", "modern", LEAVE)
    group.show("a group that was downgraded")
    group.describe("a group that was downgraded")
    group.heartbeat("a group that was downgraded", classic, 2, instance="one")


def _settings(session: Session) -> None:
    session_timeout, interval = "consumer.session.timeout.ms", "consumer.heartbeat.interval.ms"

    def alter(what: str, *changes: Any, name: str = "tuned") -> None:
        resources = [change(_GROUP, name, *changes)]
        session.ask("IncrementalAlterConfigs", f"a group, {what}", resources=resources)

    def describe(what: str, name: str = "tuned") -> None:
        keys = [session_timeout, interval]
        resource = {"resource_type": _GROUP, "resource_name": name, "configuration_keys": keys}
        session.ask("DescribeConfigs", what, resources=[resource], note="value config_source")

    describe("a group's defaults")
    describe("a group with no name", "")
    alter("setting", (session_timeout, SET, "50000"), (interval, SET, "6000"))
    alter("with too short a session", (session_timeout, SET, "44999"))
    alter("with too long a session", (session_timeout, SET, "60001"))
    alter("with too short an interval", (interval, SET, "4999"))
    alter("with too long an interval", (interval, SET, "15001"))
    alter("with a bad value", (interval, SET, "soon"))
    alter("with an unknown setting", ("no.such.setting", SET, "1"))
    alter("appending to a number", (interval, APPEND, "1"))
    alter("deleting", (session_timeout, DELETE, None))
    alter("with no name", (interval, SET, "6000"), name="")
    session.settle()
    describe("a group's own settings")
    ConsumerGroup(session, "tuned").enter("a group with its own interval")
