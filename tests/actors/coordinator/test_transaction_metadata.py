"""A transactional id's epochs, its records in Kafka's format, and offsets that wait for it."""

import pytest

from kafkasim_actors.coordinator.transaction.metadata import KIP_890, TransactionMetadata
from kafkasim_protocol.errors import ApiError
from kafkasim_protocol.messages.end_txn import EndTxnRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.offset_commit import CommittedOffset
from kafkasim_protocol.metadata import transactions_topic
from kafkasim_protocol.metadata.image import GroupImage
from kafkasim_protocol.metadata.records import (
    OffsetCommitRecord,
    PendingOffset,
    PendingOffsetsRecord,
    RemoveOffsetsRecord,
    RemoveTransactionRecord,
    TransactionEndRecord,
    TransactionRecord,
)

OLD, NEW, LAST = 7, 8, 32_766


def transaction(state, epoch):
    return TransactionMetadata(TransactionRecord("pay", OLD, epoch, 1000, state))


def who(step):
    return step.record.producer_id, step.record.producer_epoch


def test_a_commit_in_the_last_epoch_moves_to_a_new_producer_id_and_may_be_retried():
    pay, commit = transaction("Ongoing", LAST), EndTxnRequest("pay", OLD, LAST, True, True)
    pay.take(prepare := pay.end_and_bump(commit, lambda: NEW, 0))
    assert who(prepare) == (OLD, LAST + 1)
    with pytest.raises(ApiError, match="CONCURRENT_TRANSACTIONS"):
        pay.end_and_bump(commit, None, 0)

    pay.take(complete := pay.complete(0))
    assert who(complete) == (NEW, 0)
    assert pay.end_and_bump(commit, None, 0) is None
    with pytest.raises(ApiError, match="INVALID_TXN_STATE"):
        pay.end_and_bump(commit._replace(commit=False), None, 0)


def test_init_in_the_last_epoch_moves_to_a_new_producer_id_and_may_be_retried():
    pay, request = transaction("Empty", LAST), InitProducerIdRequest("pay", 1000, OLD, LAST)
    pay.take(step := pay.init_producer_id(request, lambda: NEW, KIP_890, 0))
    assert who(step) == who(pay.init_producer_id(request, None, KIP_890, 0)) == (NEW, 0)
    with pytest.raises(ApiError, match="PRODUCER_FENCED"):
        pay.init_producer_id(request._replace(producer_epoch=5), None, KIP_890, 0)


def test_only_under_kip_890_may_a_producer_go_on_after_its_transaction_timed_out():
    request = InitProducerIdRequest("pay", 1000, OLD, 3)

    def init_after_timeout(version):
        pay = transaction("Ongoing", 3)
        pay.take(pay.fence(version, 0))
        pay.take(pay.complete(0))
        return who(pay.init_producer_id(request, None, version, 0))

    assert init_after_timeout(KIP_890) == (OLD, 4)
    with pytest.raises(ApiError, match="PRODUCER_FENCED"):
        init_after_timeout(0)


@pytest.mark.parametrize("flexible", [False, True])
def test_records_come_back_from_the_transaction_log(flexible):
    empty = TransactionRecord("é", OLD, 0, 1000, "Empty", update_timestamp=5)
    busy = empty._replace(state="PrepareCommit", partitions=("a/0", "a/2", "b/1"))
    if flexible:
        busy = busy._replace(next_producer_id=NEW, previous_producer_id=0, client_version=KIP_890)
    for record in (empty, busy, RemoveTransactionRecord("é")):
        assert transactions_topic.from_log(*transactions_topic.to_log(record, flexible)) == record


def pending(producer, offset):
    return PendingOffsetsRecord(
        "g", (PendingOffset(producer, 0, CommittedOffset("t/0", offset), 0),)
    )


def commits(producer):
    return TransactionEndRecord(producer, 0, True, 0)


PLAIN = OffsetCommitRecord("g", (CommittedOffset("t/0", 9),), 0)


@pytest.mark.parametrize(
    ("records", "offset"),
    [
        ([PLAIN, pending(OLD, 1), commits(OLD)], 1),
        ([pending(OLD, 1), PLAIN, commits(OLD)], 9),
        ([pending(OLD, 1), pending(NEW, 2), commits(NEW), commits(OLD)], 2),
        ([pending(OLD, 1), pending(NEW, 2), commits(OLD)], 1),
        ([pending(OLD, 1), pending(NEW, 2), pending(OLD, 3), commits(OLD), commits(NEW)], 3),
        ([pending(OLD, 1), RemoveOffsetsRecord("g", ("t/0",)), commits(OLD)], None),
    ],
)
def test_the_offset_written_last_wins_wherever_a_snapshot_is_taken(records, offset):
    for cut in range(len(records)):
        before, image = GroupImage(), GroupImage()
        for record in records[:cut]:
            before.apply(record)
        for record in (*before.snapshot(), *records[cut:]):
            image.apply(record)
        stored = image.offsets.get("g", {}).get("t/0")
        assert (stored and stored.committed.offset) == offset
