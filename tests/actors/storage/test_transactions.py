"""What a log makes of transactions: its last stable offset, its aborted ranges, its cleaning."""

from kafkasim_actors.storage.cleaner import Cleaner
from kafkasim_actors.storage.producer_state import VerificationGuard
from kafkasim_actors.storage.retention import Retention
from kafkasim_protocol.errors import Error
from kafkasim_protocol.records.batch import marker, to_bytes
from kafkasim_protocol.records.record_format import TRANSACTIONAL
from tests.actors.batches import new_log, reopen, write
from tests.gateway.raw import read_batches

A, B = 7, 8  # Producer ids.


def data(log, producer, key=b"k"):
    fields = {"producer_id": producer, "producer_epoch": 0, "base_sequence": 0}
    write(log, key=key, flags=TRANSACTIONAL, **fields)


def end(log, producer, commit, epoch=0, coordinator_epoch=0):
    batch = marker(producer, epoch, commit, coordinator_epoch, 0)
    log.append(batch._replace(base_offset=log.end_offset, leader_epoch=0), 0)


def replicate(log):
    log.set_high_watermark(log.end_offset)
    log.checkpoint_high_watermark()
    return log


def aborted(log, start=0, end=100):
    return [(t.producer_id, t.first_offset) for t in log.aborted_between(start, end)]


def offsets(log):
    return [batch.base_offset for batch in log.batches_from(0)]


def test_a_marker_is_kafkas_78_bytes():
    encoded = to_bytes(marker(A, 3, True, 5, 0))
    (record,) = read_batches(encoded)
    assert (len(encoded), encoded[22]) == (78, 0x30)
    assert (record.key, record.value) == (b"\0\0\0\1", b"\0\0\0\0\0\5")


def test_the_oldest_transaction_whose_marker_is_not_committed_holds_the_last_stable_offset():
    log = new_log()
    write(log)
    data(log, A)
    data(log, B)
    end(log, B, commit=True)
    assert (log.last_stable_offset, replicate(log).last_stable_offset) == (0, 1)
    end(log, A, commit=False)
    assert (log.last_stable_offset, replicate(log).last_stable_offset) == (1, 5)


def test_a_fetch_hears_only_of_the_aborted_transactions_that_reach_into_it():
    log = new_log(segment_bytes=300)
    for producer in (A, B):
        data(log, producer)
    end(log, B, commit=False)
    data(log, B)
    end(log, B, commit=False)
    end(log, A, commit=False)

    for copy in (log, reopen(log)):
        assert aborted(copy) == [(B, 1), (B, 3), (A, 0)]
        assert aborted(copy, 0, 1) == [(A, 0)]
        assert aborted(copy, 3, 4) == [(B, 3), (A, 0)]
        assert aborted(copy, 6) == []


def test_a_transaction_whose_marker_is_truncated_is_open_again():
    log = new_log(segment_bytes=200)
    data(log, A)
    data(log, A)
    end(log, A, commit=False)
    data(log, B)
    replicate(log).truncate_to(2)
    assert (log.last_stable_offset, aborted(log)) == (0, [])
    end(log, A, commit=True)
    assert (replicate(log).last_stable_offset, aborted(reopen(log))) == (3, [])


def test_a_transaction_stays_open_when_its_start_is_deleted_and_its_producer_does_not_expire():
    log = new_log(segment_bytes=200, retention_bytes=1)
    data(log, A)
    data(log, A)
    list(Retention(replicate(log), 0).delete_old_segments())
    log = reopen(log)
    log.producers.expire(last_write_before=1)
    assert (log.start_offset, log.last_stable_offset, log.high_watermark) == (1, 1, 2)
    end(log, A, commit=False)
    assert aborted(log, 1) == [(A, 0)]


def test_markers_of_an_old_producer_or_coordinator_are_refused():
    log = new_log()
    end(log, A, commit=True, epoch=2, coordinator_epoch=5)
    check = reopen(log).producers.check_marker
    assert check(A, 1, 5) == Error.INVALID_PRODUCER_EPOCH
    assert check(A, 2, 4) == Error.TRANSACTION_COORDINATOR_FENCED
    assert check(A, 2, 5) == 0


def test_a_marker_that_comes_during_a_verification_makes_it_void():
    log = new_log()
    old = log.producers.start_verification(A, VerificationGuard(0, 0, False, 0))
    next_one = log.producers.start_verification(B, VerificationGuard(1, 0, True, 0))
    assert log.producers.check_verified(A, 0, old) == 0
    end(log, A, commit=False)
    end(log, B, commit=True, epoch=1)
    assert log.producers.check_verified(A, 0, old) == Error.INVALID_TXN_STATE
    assert log.producers.check_verified(B, 1, next_one) == 0


def test_the_cleaner_drops_what_was_aborted_and_stops_at_what_is_open():
    log = new_log(cleanup_policy=("compact",), segment_bytes=180, min_cleanable_dirty_ratio=0)
    for commit in (True, False):
        data(log, A)
        end(log, A, commit)
    data(log, B)
    write(log, key=b"k")
    write(log, key=b"k")

    assert Cleaner(replicate(log), 0).maybe_compact().removed == 1
    assert (offsets(log), aborted(reopen(log))) == ([0, 1, 3, 4, 5, 6], [])


def test_a_marker_outlasts_its_records_by_delete_retention_ms():
    compact = {"cleanup_policy": ("compact",), "min_cleanable_dirty_ratio": 0}
    log = new_log(**compact, segment_bytes=180, delete_retention_ms=1000)
    data(log, A)
    end(log, A, commit=True)
    write(log, key=b"k")

    def first_offset_after_cleaning(timestamp):
        write(log, key=b"k")
        Cleaner(replicate(log), timestamp).maybe_compact()
        return offsets(log)[0]

    assert [first_offset_after_cleaning(at) for at in (0, 5000, 5999, 6000)] == [1, 1, 1, 5]
