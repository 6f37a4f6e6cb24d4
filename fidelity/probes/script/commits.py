"""Offsets that are committed from outside a group, as by a consumer that assigns its own."""

from fidelity.probes.script.members import Group
from fidelity.probes.script.shapes import numbers, partition
from fidelity.probes.session import Session


def run(session: Session) -> None:
    group = Group(session, "manual")

    def commit(what: str, name: str = "orders", number: int = 0, **fields: object) -> None:
        group.commit(what, topics=[partition(name, number, **fields)])

    commit("an unknown topic, in a new group", "unknown")
    group.describe("after a commit for an unknown topic")
    group.commit("version 2", version=2)
    commit("past the end of the log", committed_offset=1000)
    commit("a negative offset", number=1, committed_offset=-7)
    commit("an unknown partition", number=9)
    commit("4,096 characters of metadata", "solo", committed_metadata="m" * 4096)
    commit("4,097 characters of metadata", "solo", committed_metadata="m" * 4097)
    both = [partition("solo"), partition("unknown")]
    group.commit("a topic and an unknown one", topics=both)
    group.commit("a topic and an unknown one, from an unknown member", "stranger", 1, topics=both)
    group.commit("a member id with no generation, in an empty group", "stranger", topics=both[:1])
    group.commit("a generation with no member id", "", 1)
    group.commit("no topics", topics=[])
    nameless = Group(session, "")
    nameless.commit("no group id")
    nameless.heartbeat("no group id, once it has offsets", "stranger", 1)
    nameless.describe("no group id, once it has offsets")
    nameless.delete("no group id, once it has offsets")

    group.describe("a group that only has offsets")
    group.offsets("all")
    group.offsets("all, in version 2", version=2)
    group.offsets("version 1", numbers("orders", 0), version=1)
    group.offsets("a partition with no offset", numbers("once", 0))
    group.offsets("an unknown partition and topic", numbers("orders", 9), numbers("unknown", 0))
    group.offsets("only stable offsets", numbers("orders", 0), require_stable=True)

    group.delete_offsets("an offset", partition("orders"))
    group.delete_offsets("an offset that is gone", partition("orders"))
    group.delete_offsets("an unknown partition", partition("orders", 9))
    group.delete_offsets("an unknown topic", partition("unknown"))
    group.offsets("after deleting one")
    group.delete("a group that only has offsets")
    group.delete("a group that is gone")
