"""Versions, metadata and coordinators."""

from typing import Any

from fidelity.probes.script.members import Group
from fidelity.probes.script.produce import produce
from fidelity.probes.script.shapes import TIMEOUT, batch, partition, topic
from fidelity.probes.session import TOPIC, Session
from kafkasim_protocol.names import OFFSETS_TOPIC

_CONTROLLERS, _SHARE = 2, 2  # A type of endpoint, and a type of coordinator.


def run(session: Session) -> None:
    _handshakes(session)
    _metadata(session)
    _pages(session)
    session.ask("DescribeCluster", "brokers", note="broker_id")
    session.ask("DescribeCluster", "controllers", endpoint_type=_CONTROLLERS)
    session.ask("DescribeCluster", "an unknown type of endpoint", endpoint_type=9)
    session.ask("FindCoordinator", "version 0", version=0, key="app")
    session.ask("FindCoordinator", "two groups", coordinator_keys=["app", "other"])
    session.ask("FindCoordinator", "no group id", coordinator_keys=[""])
    session.ask("FindCoordinator", "no groups", coordinator_keys=[])
    session.ask(
        "FindCoordinator", "a share, too early", coordinator_keys=["s"], key_type=_SHARE, version=4
    )
    session.ask("FindCoordinator", "an unknown type", coordinator_keys=["app"], key_type=9)
    _offsets_topic(session)


def metadata(session: Session, what: str, *names: str | None, **options: Any) -> None:
    usual = {"topics": [{"name": name} for name in names], "allow_auto_topic_creation": False}
    session.ask("Metadata", what, **usual | options)


def _handshakes(session: Session) -> None:
    def versions(what: str, name: str, version: str) -> None:
        session.ask("ApiVersions", what, client_software_name=name, client_software_version=version)

    session.ask("ApiVersions", "version 0", version=0)
    versions("a client that names itself", "probe", "1.0")
    versions("a client with no name", "", "1.0")
    versions("a space in the client's version", "probe", "1 0")
    session.ask("SaslHandshake", "on a plaintext port", mechanism="PLAIN")
    session.ask("SaslAuthenticate", "on a plaintext port", auth_bytes=b"\0a\0b")


def describe(session: Session, what: str, *names: str, limit: int = 9, **options: Any) -> None:
    note = "name topic_name partition_index leader_id eligible_leader_replicas last_known_elr"
    topics = [{"name": name} for name in names]
    options |= {"topics": topics, "response_partition_limit": limit, "note": note}
    session.ask("DescribeTopicPartitions", what, **options)


def _pages(session: Session) -> None:
    def cursor(name: str, number: int) -> dict[str, object]:
        return {"topic_name": name, "partition_index": number}

    describe(session, "two topics", "solo", "orders")
    describe(session, "a page that ends in a topic", "orders", "solo", limit=1)
    describe(session, "a page that ends between topics", "orders", "solo", limit=2)
    describe(session, "a limit of 0", "orders", limit=0)
    describe(session, "from a cursor", "orders", "solo", cursor=cursor("orders", 1))
    describe(session, "a cursor past the end", "orders", cursor=cursor("orders", 9))
    describe(session, "a cursor of another topic", "orders", cursor=cursor("solo", 0))
    describe(session, "a negative cursor", "orders", cursor=cursor("orders", -1))
    describe(session, "all topics, from a cursor", limit=1, cursor=cursor("solo", 0))
    describe(session, "an unknown topic and an illegal name", "unknown", "no good")


def _metadata(session: Session) -> None:
    metadata(session, "a topic", "orders", note="leader_id leader_epoch replica_nodes")
    metadata(session, "a topic twice", "solo", "solo")
    metadata(session, "version 0", "solo", version=0)
    metadata(session, "no topics")
    metadata(session, "an unknown topic", "unknown")
    metadata(session, "an illegal name", "no good")
    metadata(session, "an illegal name, to be created", "no good", allow_auto_topic_creation=True)
    metadata(session, "a topic to be created", "wanted", allow_auto_topic_creation=True)
    metadata(session, "a null name, in version 11", None, version=11)
    unknown = [{"topic_id": b"?" * 16, "name": ""}]
    metadata(session, "an unknown topic id", topics=unknown)
    metadata(session, "a topic id, in version 11", topics=unknown, version=11)
    metadata(
        session, "a topic by its id", topics=[{"topic_id": session.topic_id("solo")}], note="name"
    )


def _offsets_topic(session: Session) -> None:
    what = "the offsets topic"
    metadata(session, what, OFFSETS_TOPIC, note="is_internal")
    produce(session, what, OFFSETS_TOPIC, batch())
    keys = ["cleanup.policy", "segment.bytes", "min.insync.replicas"]
    resource = {"resource_type": TOPIC, "resource_name": OFFSETS_TOPIC, "configuration_keys": keys}
    session.ask("DescribeConfigs", what, resources=[resource], note="value")
    session.ask("CreateTopics", what, topics=[topic(OFFSETS_TOPIC, [1])], timeout=TIMEOUT)
    first, leader = partition(OFFSETS_TOPIC, offset=1), Group(session, "app").coordinator
    session.ask("DeleteRecords", what, at=leader, topics=[first], timeout=TIMEOUT)
