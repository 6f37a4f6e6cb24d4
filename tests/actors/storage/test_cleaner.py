from kafkasim_actors.storage.cleaner import Cleaner
from kafkasim_protocol.records.batch import records_of
from tests.actors.batches import bases, batch_of, new_log, reopen, write


def compacted(**config):
    return new_log(cleanup_policy=("compact",), **config)


def add_segment(log, keys, timestamp=0):
    """One record for each letter, a capital being a tombstone; then a roll."""
    for key in keys:
        value = None if key.isupper() else 100
        write(log, timestamp=timestamp, key=key.lower().encode(), value=value)
    log.roll(log.end_offset)
    log.set_high_watermark(log.end_offset)


def contents(log):
    return {
        record.offset: record.key.decode() if record.value else record.key.decode().upper()
        for batch in log.batches_from(0)
        for record in records_of(batch)
    }


def test_the_newest_record_of_each_key_keeps_its_offset():
    log = compacted()
    add_segment(log, "aba")
    add_segment(log, "cb")
    write(log, key=b"a")  # The active segment is neither cleaned nor consulted.
    assert Cleaner(log, 0).maybe_compact().removed == 2
    assert contents(reopen(log)) == {2: "a", 3: "c", 4: "b", 5: "a"}
    assert (bases(log), log.start_offset) == ([0, 5], 0)
    assert log.read(0, 5, 1, True)[0].base_offset == 2


def test_a_batch_shrinks_but_keeps_the_offsets_it_spans():
    log = compacted()
    log.append(batch_of([(0, 3, 0, b"a", 100), (3, 1, 0, b"b", 100)]), 0)
    add_segment(log, "b")
    Cleaner(log, 0).maybe_compact()
    first = log.segments[0].batches[0]
    assert (first.span, first.records, first.size) == (4, 1, 171)
    assert contents(log) == {2: "a", 4: "b"}


def test_it_waits_until_more_than_the_ratio_is_dirty():
    log = compacted()
    add_segment(log, "ab")
    Cleaner(log, 0).maybe_compact()
    add_segment(log, "ab")
    assert Cleaner(log, 0).maybe_compact() is None
    add_segment(log, "a")
    assert Cleaner(log, 0).maybe_compact().removed == 3


def test_the_maximum_lag_overrides_the_ratio():
    log = compacted(min_cleanable_dirty_ratio=1.0, max_compaction_lag_ms=1000)
    add_segment(log, "aa")
    assert Cleaner(log, 1000).maybe_compact() is None
    assert Cleaner(log, 1001).maybe_compact().removed == 1


def test_the_minimum_lag_spares_young_segments():
    log = compacted(min_compaction_lag_ms=1000)
    add_segment(log, "aa", timestamp=0)
    add_segment(log, "aa", timestamp=500)
    Cleaner(log, 1000).maybe_compact()
    assert contents(log) == {1: "a", 2: "a", 3: "a"}


def test_an_uncommitted_record_replaces_nothing():
    log = compacted()
    add_segment(log, "aa")
    add_segment(log, "a")
    log.set_high_watermark(2)
    Cleaner(log, 0).maybe_compact()
    assert contents(log) == {1: "a", 2: "a"}


def test_a_tombstone_stays_for_its_retention_from_its_first_cleaning():
    log = compacted(delete_retention_ms=1000, min_cleanable_dirty_ratio=0.0)
    add_segment(log, "aA")
    Cleaner(log, 5000).maybe_compact()
    assert contents(log) == {1: "A"}
    log = reopen(log)
    add_segment(log, "b")
    Cleaner(log, 5999).maybe_compact()
    assert contents(log) == {1: "A", 2: "b"}
    add_segment(log, "b")
    Cleaner(log, 6000).maybe_compact()
    assert contents(log) == {3: "b"}


def test_a_tombstone_does_not_inherit_the_horizon_of_one_that_was_truncated():
    log = compacted(delete_retention_ms=1000, min_cleanable_dirty_ratio=0.0)
    for epoch, timestamp, values in [(0, 0, [None]), (1, 5000, [None, 100])]:
        log.truncate_to(0)
        for key, value in zip([b"a", b"b"], values, strict=False):
            write(log, key=key, value=value, epoch=epoch)
            log.roll(log.end_offset)
        log.set_high_watermark(log.end_offset)
        assert Cleaner(log, timestamp).maybe_compact()
        assert 0 in contents(log)
