"""Topics and ISR proposals: what the controller refuses, and what it writes."""

from random import Random

import pytest

from kafkasim_actors.controller import replication, topics
from kafkasim_actors.controller.view import View
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.alter_partition import IsrProposal
from kafkasim_protocol.messages.create_partitions import CreatePartitionsRequest
from kafkasim_protocol.messages.create_topics import CreateTopicsRequest
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord, TopicRecord


@pytest.fixture
def view():
    """Brokers 1 to 3, the last one fenced, and a topic a.b."""
    image = MetadataImage()
    for broker in (1, 2, 3):
        image.apply(BrokerRecord(broker, 10 + broker, 0, None, fenced=broker == 3))
    image.apply(TopicRecord("a.b", 5, 1))
    image.apply(PartitionRecord("a.b/0", 5, (1, 2, 3), (1,), 1, leader_epoch=4, partition_epoch=9))
    return View(image, {"num.partitions": "4", "default.replication.factor": "2"})


def create(view, **fields):
    request = CreateTopicsRequest("t", -1, -1, None, {})._replace(**fields)
    records = topics.create_topic(view, request, Random(0))
    return [record for record in records if isinstance(record, PartitionRecord)]


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        *(({"topic": name}, "INVALID_TOPIC_EXCEPTION") for name in ("", "..", "a b", "é", "a_b")),
        ({"topic": "x" * 250}, "INVALID_TOPIC_EXCEPTION"),
        ({"topic": "a.b"}, "TOPIC_ALREADY_EXISTS"),
        *(({"num_partitions": count}, "INVALID_PARTITIONS") for count in (0, -2)),
        *(({"replication_factor": count}, "INVALID_REPLICATION_FACTOR") for count in (0, -2, 4)),
        *(
            ({"assignment": assignment}, "INVALID_REPLICA_ASSIGNMENT")
            for assignment in (((),), ((9,),), ((1, 1),), ((1, 2), (1,)), ((3,),))
        ),
        ({"configs": {"retention.ms": "-2"}}, "INVALID_CONFIG"),
        ({"num_partitions": 100_000}, "POLICY_VIOLATION"),
    ],
)
def test_a_bad_topic_is_refused_with_kafkas_error(view, fields, error):
    with pytest.raises(ApiError, match=f"^{error}"):
        create(view, **fields)


def test_minus_one_takes_the_clusters_defaults(view):
    assert [len(partition.replicas) for partition in create(view, topic="x" * 249)] == [2] * 4


def test_a_fenced_broker_can_hold_a_replica_but_starts_outside_the_isr(view):
    (partition,) = create(view, assignment=((3, 2, 1),))
    assert (partition.leader, partition.isr) == (2, (2, 1))


def test_partitions_can_only_be_added_and_keep_the_replication_factor(view):
    with pytest.raises(ApiError, match="INVALID_PARTITIONS"):
        topics.create_partitions(view, CreatePartitionsRequest("a.b", 1), Random(0))
    topic, added = topics.create_partitions(view, CreatePartitionsRequest("a.b", 2), Random(0))
    assert (topic.partitions, added.name, sorted(added.replicas)) == (2, "a.b/1", [1, 2, 3])


GROW = IsrProposal("a.b/0", 5, 4, 9, isr=(1, 2), broker_epochs=(11, 12))


def test_the_leaders_proposal_bumps_only_the_partition_epoch(view):
    (record,), decision = replication.alter_partition(view, 1, GROW)
    assert (record.isr, record.leader_epoch, record.partition_epoch) == ((1, 2), 4, 10)
    assert (decision.error, decision.isr, decision.partition_epoch) == (0, (1, 2), 10)


@pytest.mark.parametrize(
    ("sender", "fields", "error"),
    [
        (1, {"leader_epoch": 3}, Error.FENCED_LEADER_EPOCH),
        (2, {}, Error.INVALID_REQUEST),
        (1, {"partition_epoch": 8}, Error.INVALID_UPDATE_VERSION),
        (1, {"isr": (1, 3), "broker_epochs": (11, 13)}, Error.INELIGIBLE_REPLICA),
        (1, {"broker_epochs": (11, 2)}, Error.INELIGIBLE_REPLICA),
        (1, {"topic_id": 4}, Error.UNKNOWN_TOPIC_ID),
    ],
)
def test_a_stale_proposal_writes_nothing(view, sender, fields, error):
    records, decision = replication.alter_partition(view, sender, GROW._replace(**fields))
    assert (records, decision.error) == ([], error)
