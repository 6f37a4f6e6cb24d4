import pytest

from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.runtime.disk import Disk, File, Slowdown


def test_a_power_loss_keeps_only_what_was_flushed():
    file = File()
    file.append("flushed", 0)
    file.flush()
    file.append("written", 0)
    file.lose_power(SECOND)
    assert file.items == ["flushed"]


@pytest.mark.parametrize(
    ("at", "kept"), [(29, []), (30, [0, 20]), (64, [0, 20]), (65, [0, 20, 35])]
)
def test_a_file_is_written_back_30_seconds_after_its_first_dirty_write(at, kept):
    file = File()
    for second in (0, 20, 35):
        if second < at:
            file.append(second, second * SECOND)
    file.lose_power(at * SECOND)
    assert file.items == kept


def test_what_replaces_a_truncated_tail_is_not_yet_flushed():
    file = File()
    file.append("old", 0)
    file.flush()
    file.truncate(0)
    file.append("new", 0)
    file.lose_power(SECOND)
    assert file.items == []


def test_writes_queue_on_a_slow_disk(lab):
    disk, slowdown = Disk(lab.loop.clock), Slowdown(10 * MS, 1e6)
    disk.slowdowns.append(slowdown)
    assert [disk.write_delay(5000), disk.write_delay(5000)] == [15 * MS, 30 * MS]
    disk.end_slowdown(slowdown)
    assert disk.write_delay(5000) == 0
