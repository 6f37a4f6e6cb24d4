from kafkasim_actors.kernel.time import NEVER, SECOND
from tests.actors.batches import bases, new_log, reopen, write


def offsets(batches):
    return [batch.base_offset for batch in batches]


def test_a_segment_rolls_when_the_next_batch_would_not_fit():
    log = new_log(segment_bytes=340)
    for _ in range(5):
        write(log)
    assert bases(log) == [0, 2, 4]
    assert [segment.size for segment in log.segments] == [340, 340, 170]


def test_a_segment_rolls_by_the_age_of_its_first_batch():
    log = new_log(segment_ms=1000)
    for timestamp in (0, 900, 1000, 1001, 2001, 2002):
        write(log, timestamp=timestamp)
    assert bases(log) == [0, 3, 5]


def test_the_maximum_compaction_lag_rolls_only_a_compacted_log():
    for policy, expected in (("compact", [0, 2]), ("delete", [0])):
        log = new_log(cleanup_policy=(policy,), max_compaction_lag_ms=1000)
        for timestamp in (0, 1000, 1001):
            write(log, timestamp=timestamp, key=b"k")
        assert bases(log) == expected


def test_a_read_returns_whole_batches_within_its_limits():
    log = new_log(segment_bytes=800)
    for _ in range(4):
        write(log, count=3)  # 388 bytes.
    assert offsets(log.read(4, 12, 10_000, False)) == [3, 6, 9]
    assert offsets(log.read(4, 11, 10_000, False)) == [3, 6]
    assert offsets(log.read(0, 12, 776, False)) == [0, 3]
    assert offsets(log.read(0, 12, 1, False)) == []
    assert offsets(log.read(0, 12, 1, True)) == [0]
    assert offsets(log.read(12, 12, 10_000, True)) == []


def test_truncation_takes_whole_batches_and_the_epochs_that_began_in_them():
    log = new_log(segment_bytes=800)
    for epoch in (0, 1, 2, 2):
        write(log, count=3, epoch=epoch)
    log.set_high_watermark(9)
    log.truncate_to(4)
    assert (log.end_offset, log.high_watermark, bases(log)) == (3, 3, [0])
    assert log.epochs.entries == ((0, 0),)
    assert reopen(log).end_offset == 3


def test_starting_afresh_leaves_an_empty_log_at_that_offset():
    log = new_log()
    write(log, count=3)
    log.truncate_fully_and_start_at(50)
    log = reopen(log)
    assert (log.start_offset, log.high_watermark, log.end_offset, log.size) == (50, 50, 50, 0)


def test_recovery_takes_the_checkpointed_high_watermark_and_keeps_what_lies_above():
    log = new_log()
    for _ in range(5):
        write(log)
    log.set_high_watermark(2)
    log.checkpoint_high_watermark()
    log.set_high_watermark(5)
    log = reopen(log)
    assert (log.high_watermark, log.end_offset) == (2, 5)


def test_a_power_loss_clamps_the_high_watermark_and_forgets_lost_epochs():
    log = new_log(flush_messages=2)
    for epoch in (0, 0, 1):
        write(log, epoch=epoch)
    log.set_high_watermark(3)
    log.checkpoint_high_watermark()
    log.folder.lose_power(SECOND)
    log = reopen(log)
    assert (log.high_watermark, log.end_offset, log.epochs.entries) == (2, 2, ((0, 0),))


def test_a_lookup_by_time_finds_the_first_record_at_or_after_it():
    log = new_log(segment_bytes=300)
    for timestamp in (10, 20, 30):
        write(log, count=2, timestamp=timestamp)
    found = [log.offset_for_timestamp(timestamp) for timestamp in (0, 20, 21, 31)]
    assert found == [(0, 10), (2, 20), (4, 30), (NEVER, -1)]
