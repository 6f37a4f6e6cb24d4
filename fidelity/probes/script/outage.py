"""With broker 3 stopped: the minimum ISR, partitions with no leader, and stalled reassignments."""

from fidelity.probes.script.discovery import describe, metadata
from fidelity.probes.script.produce import produce
from fidelity.probes.script.reading import LATEST, fetch, list_offsets
from fidelity.probes.script.replicas import PREFERRED, UNCLEAN, elect, list_reassignments, reassign
from fidelity.probes.script.shapes import TIMEOUT, batch, numbers, topic
from fidelity.probes.session import Session
from fidelity.wire import Struct


def run(session: Session) -> None:
    topics = [
        topic("short", [3, 1], configs={"min.insync.replicas": "2"}),
        topic("offline", [3]),
    ]
    session.call("CreateTopics", topics=topics, timeout=TIMEOUT)
    session.settle()
    session.stop(3)
    _data(session)
    _administration(session)


def _data(session: Session) -> None:
    produce(session, "acks=all, under the minimum ISR", "short", batch())
    produce(session, "too large, under the minimum ISR", "short", batch(value=b"v" * (1 << 20)))
    produce(session, "a bad checksum, under the minimum ISR", "short", batch()[:-2] + b"X\0")
    produce(session, "acks=1, under the minimum ISR", "short", batch(), acks=1)
    fetch(session, "from above the high watermark", 1, "short", note="high_watermark")
    list_offsets(session, "the latest, under the minimum ISR", LATEST, "short")
    produce(session, "a partition with no leader", "offline", batch())
    fetch(session, "a partition with no leader", 0, "offline")
    replicas = "leader_id replica_nodes isr_nodes offline_replicas"
    metadata(session, "a partition with no leader", "offline", note=replicas)
    metadata(session, "a replica that is down", "short", note=replicas)
    metadata(session, "a replica that is down, in version 0", "short", version=0, note=replicas)
    describe(session, "replicas that are down", "offline", "short")
    note = "broker_id is_fenced"
    session.ask("DescribeCluster", "fenced brokers too", include_fenced_brokers=True, note=note)


def _administration(session: Session) -> None:
    def create(what: str, new: Struct) -> None:
        session.ask("CreateTopics", what, topics=[new], timeout=TIMEOUT)

    elect(session, "a preferred leader that is down", PREFERRED, numbers("short", 0))
    elect(session, "preferred, with every replica down", PREFERRED, numbers("offline", 0))
    elect(session, "unclean, with every replica down", UNCLEAN, numbers("offline", 0))
    create("three replicas, with a broker down", topic("wide", replication_factor=3))
    create("an assignment with a broker that is down", topic("partly", [3, 1]))
    create("an assignment to only a broker that is down", topic("t", [3]))
    reassign(session, "to a broker that is down", "solo", [3])
    session.settle()
    list_reassignments(session, "one that is stalled", None)
    list_reassignments(session, "another topic's", [numbers("orders", 0)])
    reassign(session, "cancelling", "solo", None)
