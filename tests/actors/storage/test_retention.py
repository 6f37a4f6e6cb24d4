from kafkasim_actors.storage.retention import Retention
from tests.actors.batches import bases, new_log, reopen, write


def five_segments(**config):
    """One record of 170 bytes in each, written a second apart."""
    log = new_log(segment_bytes=170, **config)
    for second in range(5):
        write(log, timestamp=second * 1000)
    log.set_high_watermark(5)
    return log


def retain(log, timestamp=4000):
    return [(e.setting, e.segments) for e in Retention(log, timestamp).delete_old_segments()]


def test_size_never_leaves_less_than_the_limit():
    for limit, left in ((340, [3, 4]), (341, [2, 3, 4]), (851, [0, 1, 2, 3, 4])):
        log = five_segments(retention_bytes=limit)
        retain(log)
        assert (bases(log), log.start_offset) == (left, left[0])


def test_time_takes_segments_strictly_older_than_the_limit():
    log = five_segments(retention_ms=2000)
    assert retain(log) == [("retention.ms", 2)]
    assert reopen(log).start_offset == 2


def test_time_stops_at_the_first_segment_that_must_stay():
    log = new_log(segment_bytes=170, retention_ms=1000)
    for timestamp in (0, 9000, 0):
        write(log, timestamp=timestamp)
    log.set_high_watermark(3)
    retain(log, 9000)
    assert bases(log) == [1, 2]


def test_the_three_passes_run_in_order():
    log = five_segments(retention_bytes=510, retention_ms=1500)
    log.raise_start_offset(1)
    assert retain(log) == [("the log start offset", 1), ("retention.bytes", 1), ("retention.ms", 1)]
    assert bases(log) == [3, 4]


def test_nothing_above_the_high_watermark_goes():
    log = five_segments(retention_ms=0)
    log.set_high_watermark(2)
    retain(log, 99_000)
    assert bases(log) == [2, 3, 4]


def test_the_active_segment_goes_too_and_an_empty_one_stays():
    log = five_segments(retention_ms=0)
    assert retain(log, 99_000) == [("retention.ms", 5)]
    assert (bases(log), log.start_offset, log.end_offset) == ([5], 5, 5)
    assert retain(log, 99_000) == []


def test_a_log_that_is_only_compacted_gets_the_first_pass_alone():
    log = five_segments(cleanup_policy=("compact",), retention_ms=0, retention_bytes=0)
    log.raise_start_offset(2)
    assert retain(log, 99_000) == [("the log start offset", 2)]


def test_minus_one_keeps_everything():
    assert retain(five_segments(retention_ms=-1, retention_bytes=-1), 10**15) == []
