"""The classic group protocol: joining, rebalancing, static members and leaving."""

from fidelity.probes.script.members import Group, protocols
from fidelity.probes.script.shapes import numbers, partition
from fidelity.probes.session import Session


def run(session: Session) -> None:
    _no_such_group(Group(session, "unknown"), "an unknown group")
    _no_such_group(Group(session, ""), "no group id")
    _refused_joins(session)
    group = Group(session, "app")
    first = _first_member(group)
    _while_stable(group, first)
    second = _second_member(group, first)
    _leaving(group, first, second)
    _static_members(Group(session, "static"))
    _full(Group(session, "full"))
    _not_consumers(Group(session, "workers"))


def _no_such_group(group: Group, what: str) -> None:
    group.join(f"{what}, with a member id", "stranger")
    group.sync(what, "stranger", 1)
    group.heartbeat(what, "stranger", 1)
    group.leave(what, "stranger")
    group.leave(f"{what}, with no members")
    group.leave(f"{what}, in version 2", "stranger", version=2)
    group.commit(f"{what}, with a generation", "stranger", 1)
    group.offsets(what)
    group.delete_offsets(what, partition("orders"))
    group.describe(what)
    group.describe(f"{what}, in version 5", version=5)
    group.delete(what)


def _refused_joins(session: Session) -> None:
    group = Group(session, "refusing")
    group.join("too short a session", session_timeout=5999)
    group.join("too long a session", session_timeout=1_800_001)
    group.describe("after a join with a bad session")
    group.join("no protocols", protocols=[])
    group.join("no protocol type", protocol_type="")
    group.describe("after a join with no protocols")
    pending = group.join("a member that will not come back")
    group.heartbeat("a member that has only its id", pending, 0)
    group.leave("a member that has only its id", pending)
    group.join("an id that was given up", pending)
    Group(session, "old").join("version 3, which needs no member id", version=3)
    Group(session, "older").join("version 0", version=0)


def _first_member(group: Group) -> str:
    first = group.join("with no member id")
    group.join("with the id that it was given", first)
    group.describe("awaiting the assignment")
    group.heartbeat("awaiting the assignment", first, 1)
    group.commit("awaiting the assignment", first, 1)
    group.join("again, awaiting the assignment", first)
    group.sync("an unknown member", "stranger", 1)
    group.sync("another generation", first, 2)
    group.sync("another protocol", first, 1, protocol_name="roundrobin")
    group.sync("another protocol type", first, 1, protocol_type="connect")
    group.sync("version 5 with no protocol", first, 1, protocol_type=None, protocol_name=None)
    group.sync("the leader's assignment", first, 1)
    return first


def _while_stable(group: Group, member: str) -> None:
    group.describe("a stable group")
    group.sync("again, when stable", member, 1)
    group.sync("version 0", member, 1, version=0)
    group.heartbeat("when stable", member, 1)
    group.heartbeat("an earlier generation", member, 0)
    group.heartbeat("a later generation", member, 2)
    group.heartbeat("an unknown member", "stranger", 1)
    group.heartbeat("no member id", "", 1)
    group.heartbeat("an instance id from a dynamic member", member, 1, instance="x")
    _to_another_broker(group, member)
    group.join("an unknown member", "stranger")
    group.join("an unknown member with another protocol", "stranger", protocols=protocols("x"))
    group.join("another protocol type", protocol_type="connect")
    group.join("no protocol in common", protocols=protocols("roundrobin"))
    group.commit("a member", member, 1)
    group.commit("an earlier generation", member, 0)
    group.commit("a later generation", member, 2)
    group.commit("a member with no generation", member, -1)
    group.commit("an unknown member", "stranger", 1)
    group.commit("no member, in a group that has some")
    group.delete_offsets("a topic in use", partition("orders"))
    group.delete_offsets("a topic not in use", partition("solo"))
    group.delete("a group with members")
    group.ask("ListGroups", "stable groups", states_filter=["stable"], note="group_id group_state")
    group.ask("ListGroups", "an unknown state", states_filter=["Asleep"], note="group_id")
    group.ask("ListGroups", "an unknown type", types_filter=["choir"], note="group_id")


def _to_another_broker(group: Group, member: str) -> None:
    what, at = "to another broker", group.another_broker
    group.heartbeat(what, member, 1, at=at)
    group.join(what, member, at=at)
    group.sync(what, member, 1, at=at)
    group.leave(what, member, at=at)
    group.commit(what, member, 1, at=at)
    group.commit(f"{what}, with an unknown topic", member, 1, at=at, topics=[partition("unknown")])
    group.offsets(what, at=at)
    group.offsets(f"{what}, in version 1", numbers("orders", 0), at=at, version=1)
    group.delete_offsets(what, partition("solo"), at=at)
    group.describe(what, at=at)
    group.delete(what, at=at)
    group.ask("ListGroups", "on a broker that coordinates none", at=at, note="group_id")


def _second_member(group: Group, first: str) -> str:
    second = group.join("a second member, with no id")
    joining = group.begin_join("a second member", second, protocols=protocols("sticky", "range"))
    group.wait_until_it_is("PreparingRebalance")
    group.describe("during a rebalance")
    group.heartbeat("during a rebalance", first, 1)
    group.heartbeat("an earlier generation, during a rebalance", first, 0)
    group.sync("during a rebalance", first, 1)
    group.commit("during a rebalance", first, 1)
    group.join("the first member, during a rebalance", first)
    joining.result()
    group.heartbeat("the generation before the rebalance", first, 1)
    group.sync("the leader of two", first, 2)
    group.sync("a follower", second, 2)
    group.join("a follower again, unchanged", second, protocols=protocols("sticky", "range"))
    return second


def _leaving(group: Group, first: str, second: str) -> None:
    group.leave("an unknown member", "stranger")
    group.leave("an unknown member, in version 2", "stranger", version=2)
    group.leave("no members")
    group.leave("a member and an unknown one", second, "stranger")
    group.heartbeat("a member that has left", second, 2)
    group.heartbeat("after another has left", first, 2)
    group.leave("the last member, in version 2", first, version=2)
    group.wait_until_it_is("Empty")
    group.describe("an empty group")
    group.heartbeat("an empty group", first, 3)
    group.sync("an empty group", first, 3)
    group.commit("a former member of an empty group", first, 3)
    group.commit("no member, in an empty group")
    group.delete("an empty group")
    group.offsets("a deleted group")


def _static_members(group: Group) -> None:
    old = group.join("a static member", instance="one")
    group.sync("a static member", old, 1, instance="one")
    new = group.join("a static member that returns", instance="one")
    group.heartbeat("a static member's new id", new, 1, instance="one")
    group.heartbeat("a static member's new id alone", new, 1)
    group.heartbeat("a static member's old id", old, 1, instance="one")
    group.heartbeat("a static member's old id alone", old, 1)
    group.heartbeat("an unknown instance id", new, 1, instance="two")
    group.join("a static member's old id", old, instance="one")
    group.join("a member id with an unknown instance id", new, instance="two")
    group.sync("a static member's old id", old, 1, instance="one")
    group.commit("a static member's old id", old, 1, instance="one")
    group.commit("a static member's new id", new, 1, instance="one")
    group.leave("a static member's old id", old, instance="one")
    group.join("a static member that returns, in version 5", instance="one", version=5)
    group.leave("an unknown instance id", "", instance="two")
    group.leave("by instance id alone", "", instance="one")


def _full(group: Group) -> None:
    """group.max.size is 2."""
    group.join("the first of a full group", instance="one")
    joining = group.begin_join("the second of a full group", instance="two")
    group.wait_until_it_is("PreparingRebalance")
    first = group.join("the first of a full group, returning", instance="one")
    joining.result()
    group.sync("the leader of a full group", first, 2, instance="one")
    group.join("a full group")
    group.join("a full group, as a new static member", instance="three")
    group.join("a full group, as a static member that returns", instance="two")


def _not_consumers(group: Group) -> None:
    group.join("a group that is not of consumers", instance="one", protocol_type="connect")
    group.delete_offsets("a group that is not of consumers", partition("orders"))
