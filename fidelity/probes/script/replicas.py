"""Reassignments, elections and log directories. Broker 2 ends up leading `orders`."""

from typing import Any

from fidelity.probes.script.reading import LATEST, end_of_epoch, fetch, list_offsets
from fidelity.probes.script.shapes import TIMEOUT, numbers, partition
from fidelity.probes.session import Session
from fidelity.wire import Struct

PREFERRED, UNCLEAN = 0, 1


def run(session: Session) -> None:
    _reassign(session)
    _elect(session)
    session.settle()
    _under_a_new_leader(session)
    session.ask("DescribeLogDirs", "all topics", topics=None)
    session.ask("DescribeLogDirs", "an unknown topic", topics=[numbers("unknown", 0)])


def reassign(
    session: Session, what: str, name: str, replicas: list[int] | None, number: int = 0
) -> None:
    topics = [partition(name, number, replicas=replicas)]
    session.ask("AlterPartitionReassignments", what, topics=topics, timeout=TIMEOUT)


def list_reassignments(session: Session, what: str, topics: list[Struct] | None) -> None:
    note = "replicas adding_replicas removing_replicas"
    session.ask("ListPartitionReassignments", what, topics=topics, timeout=TIMEOUT, note=note)


def elect(session: Session, what: str, kind: int, *topics: Struct, **options: Any) -> None:
    wanted = {"election_type": kind, "topic_partitions": topics or None}
    session.ask("ElectLeaders", what, timeout=TIMEOUT, **wanted | options)


def _reassign(session: Session) -> None:
    reassign(session, "the same replicas", "orders", [1, 2, 3])
    reassign(session, "another order", "orders", [2, 1, 3])
    reassign(session, "no replicas", "orders", [])
    reassign(session, "an unknown broker", "orders", [1, 2, 9])
    reassign(session, "broker -1", "orders", [-1])
    reassign(session, "one broker twice", "orders", [1, 1, 2])
    reassign(session, "an unknown topic", "unknown", [1])
    reassign(session, "an unknown partition", "orders", [1], 9)
    reassign(session, "cancelling when there is none", "orders", None)
    reassign(session, "cancelling for an unknown topic", "unknown", None)
    for what, replicas in ("kept", [2, 1, 3]), ("changed", [2, 1]):
        session.ask(
            "AlterPartitionReassignments",
            f"a replication factor that must stay, and is {what}",
            topics=[partition("orders", replicas=replicas)],
            allow_replication_factor_change=False,
            timeout=TIMEOUT,
        )
    session.settle()
    list_reassignments(session, "when there are none", None)
    list_reassignments(session, "an unknown topic", [numbers("unknown", 0)])


def _elect(session: Session) -> None:
    elect(session, "the preferred leader", PREFERRED, numbers("orders", 0))
    elect(session, "the preferred leader again", PREFERRED, numbers("orders", 0))
    elect(session, "version 0", PREFERRED, numbers("orders", 0), version=0)
    elect(session, "unclean, with a leader", UNCLEAN, numbers("orders", 0))
    elect(session, "an unknown topic", PREFERRED, numbers("unknown", 0))
    elect(session, "a partition and an unknown one", PREFERRED, numbers("orders", 0, 9))
    elect(session, "an unknown kind of election", 7, numbers("orders", 0))
    session.settle()
    elect(session, "everywhere, with no need", PREFERRED)


def _under_a_new_leader(session: Session) -> None:
    fetch(session, "an earlier leader epoch", 5, at=2, current_leader_epoch=0)
    fetch(session, "an earlier leader epoch, from the old leader", 5, current_leader_epoch=0)
    fetch(session, "the new leader epoch", 5, at=2, current_leader_epoch=1)
    list_offsets(session, "an earlier leader epoch", LATEST, at=2, current_leader_epoch=0)
    end_of_epoch(session, "an epoch that has ended", 0, at=2)
    end_of_epoch(session, "an earlier leader epoch", 0, at=2, current_leader_epoch=0)
