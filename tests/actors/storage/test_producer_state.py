import pytest

from kafkasim_actors.storage.producer_state import ProducerState
from kafkasim_protocol.errors import Error
from tests.actors.batches import batch_of, new_log, reopen, write

OUT_OF_ORDER = Error.OUT_OF_ORDER_SEQUENCE_NUMBER


def batch(sequence, epoch=1, count=2, timestamp=0):
    runs = [(0, count, timestamp, None, 1)]
    return batch_of(runs, producer_id=9, producer_epoch=epoch, base_sequence=sequence)


def state_after(*batches):
    state = ProducerState()
    for each in batches:
        state.update(each)
    return state


@pytest.mark.parametrize(
    ("sequence", "epoch", "error"),
    [
        (2, 1, 0),
        (3, 1, OUT_OF_ORDER),
        (1, 1, OUT_OF_ORDER),
        (0, 2, 0),
        (2, 2, OUT_OF_ORDER),
        (2, 0, Error.INVALID_PRODUCER_EPOCH),
    ],
)
def test_what_may_follow_sequences_0_and_1_of_epoch_1(sequence, epoch, error):
    assert state_after(batch(0)).check_sequence(batch(sequence, epoch)) == error


def test_only_the_last_five_batches_are_known_again():
    state = state_after(*(batch(sequence) for sequence in range(0, 12, 2)))
    assert state.find_duplicate(batch(0)) is None
    assert state.find_duplicate(batch(2)) == batch(2)
    assert state.find_duplicate(batch(2, count=1)) is None
    assert state.find_duplicate(batch(2, epoch=2)) is None


def test_sequences_wrap():
    assert state_after(batch(2**31 - 1)).check_sequence(batch(1)) == 0


def test_an_expired_producer_may_start_anywhere():
    state = state_after(batch(0, timestamp=100))
    state.expire(99)
    assert state.check_sequence(batch(77)) == OUT_OF_ORDER
    state.expire(100)
    assert state.check_sequence(batch(77)) == 0


def test_it_is_rebuilt_after_a_restart_a_truncation_and_retention():
    log = new_log(segment_bytes=600)
    for sequence in (0, 2, 4, 6):
        write(log, count=2, producer_id=9, producer_epoch=1, base_sequence=sequence)
    log = reopen(log)
    assert log.producers.find_duplicate(batch(0)).base_offset == 0
    log.truncate_to(6)
    assert log.producers.find_duplicate(batch(6)) is None
    assert log.producers.check_sequence(batch(6)) == 0
    log.set_high_watermark(6)
    log.delete_oldest_segments(2)
    assert reopen(log).producers.check_sequence(batch(8)) == OUT_OF_ORDER
