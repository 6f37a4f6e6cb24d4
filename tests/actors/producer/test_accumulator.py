"""The accumulator, and the sequence numbers that its batches are given."""

from kafkasim_actors.clients.producer.accumulator import Accumulator
from kafkasim_actors.clients.producer.idempotence import Idempotence
from kafkasim_protocol.records.batch import batch_size
from kafkasim_protocol.settings import ProducerConfig


def accumulator_with(**config):
    return Accumulator(ProducerConfig(**config), lambda batch: None)


def new_batch(accumulator, count=2, partition="t/0", value=100):
    accumulator.append_to_new_batch(partition, None, value, count, 0)
    return accumulator.queues[partition][-1]


def in_flight(count):
    """That many batches of two records, numbered and sent."""
    accumulator, idempotence = accumulator_with(), Idempotence()
    idempotence.producer_id = 9
    batches = [new_batch(accumulator) for _ in range(count)]
    for batch in batches:
        assert idempotence.prepare(batch)
        accumulator.dequeue(batch)
    return accumulator, idempotence, batches


def numbers(batches):
    return [(batch.producer_epoch, batch.sequence) for batch in batches]


def test_a_default_batch_holds_148_records_of_100_bytes():
    accumulator = accumulator_with()
    batch = new_batch(accumulator, count=100)
    assert accumulator.append_to_open_batch("t/0", None, 100, 100, 0) == (48, 48 * 110)
    assert accumulator.append_to_open_batch("t/0", None, 100, 52, 0) == (0, 0)
    assert (batch.full, batch.size, batch_size(batch.runs)) == (True, 16_277, 16_277)
    assert new_batch(accumulator).serial == 148


def test_a_record_above_the_batch_size_gets_a_batch_to_itself():
    batch = new_batch(accumulator_with(batch_size=0), count=5, value=1000)
    assert (batch.records, batch.size) == (1, 1070)


def test_each_batch_holds_batch_size_of_the_buffer_until_it_completes():
    accumulator = accumulator_with(batch_size=1000, buffer_memory=2500)
    first, _ = new_batch(accumulator, 1, "t/0"), new_batch(accumulator, 1, "t/1")
    accumulator.dequeue(first)
    assert accumulator.append_to_new_batch("t/2", None, 100, 1, 0) == (0, 0)
    assert accumulator.exhausted
    accumulator.complete(first)
    assert accumulator.append_to_new_batch("t/2", None, 100, 1, 0) == (1, 170)
    assert (accumulator.exhausted, accumulator.free_memory) == (False, 500)


def test_retries_swap_places_without_sequence_numbers():
    accumulator = accumulator_with()
    batches = [new_batch(accumulator), new_batch(accumulator)]
    accumulator.queues.clear()
    for batch in batches:
        accumulator.reenqueue(batch)
    assert list(accumulator.queues["t/0"]) == batches[::-1]


def test_with_sequence_numbers_retries_keep_their_order_and_go_one_at_a_time():
    accumulator, idempotence, batches = in_flight(3)
    fresh = new_batch(accumulator)
    for place in (1, 0, 2):
        accumulator.reenqueue(batches[place])
    assert list(accumulator.queues["t/0"]) == [*batches, fresh]
    assert [idempotence.prepare(batch) for batch in batches] == [True, False, False]
    assert numbers(batches) == [(0, 0), (0, 2), (0, 4)]


def test_a_split_keeps_sequences_serials_and_memory():
    accumulator, idempotence, (_, batch) = in_flight(2)
    free = accumulator.free_memory
    parts = accumulator.split(batch)
    idempotence.on_split(batch, parts)
    assert [(p.sequence, p.serial, p.records, p.size) for p in parts] == [
        (2, 2, 1, 170),
        (3, 3, 1, 170),
    ]
    for part in parts:
        accumulator.complete(part)
    assert accumulator.free_memory == free + 16_384


def test_nothing_is_sent_without_a_producer_id():
    assert not Idempotence().prepare(new_batch(accumulator_with()))


def test_out_of_order_behind_an_unfinished_batch_is_only_retried():
    _, idempotence, (_, second) = in_flight(2)
    idempotence.on_out_of_order(second)
    assert not idempotence.maybe_bump_epoch()


def test_out_of_order_with_no_such_excuse_starts_a_new_epoch():
    _, idempotence, (first, *rest) = in_flight(3)
    idempotence.on_success(first)
    idempotence.on_out_of_order(rest[0])
    assert idempotence.maybe_bump_epoch()
    assert numbers(rest) == [(1, 0), (1, 2)]


def test_a_batch_refused_for_good_renumbers_those_behind_it():
    _, idempotence, (first, second) = in_flight(2)
    idempotence.on_failure(first, certainly_unwritten=True)
    assert idempotence.maybe_bump_epoch()
    assert numbers([second]) == [(1, 0)]


def test_the_fate_of_an_expired_batch_is_told_by_the_next_one():
    for next_succeeds, expected in ((True, (0, 4)), (False, (1, 0))):
        accumulator, idempotence, (expired, following) = in_flight(2)
        expired.attempts = 1
        idempotence.on_failure(expired, certainly_unwritten=False)
        fresh = new_batch(accumulator)
        assert not idempotence.maybe_bump_epoch()
        assert not idempotence.prepare(fresh)
        if next_succeeds:
            idempotence.on_success(following)
        else:
            idempotence.on_failure(following, certainly_unwritten=False)
        idempotence.maybe_bump_epoch()
        assert idempotence.prepare(fresh)
        assert numbers([fresh]) == [expected]
