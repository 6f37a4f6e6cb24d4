"""The room that a rolled segment takes beside its batches, on a disk that has a size."""

from kafkasim_actors.runtime.disk import Folder

_BLOCK = 4096  # Of the file system, and index.interval.bytes too.
_OFFSET_ENTRY, _TIME_ENTRY = 8, 12
_LEAST_SEGMENT_BYTES = 1 << 20  # Kafka's. Indexes would swamp a scenario that is scaled down.


def write_indexes(folder: Folder, base_offset: int, size: int, batches: int, roll_at: int) -> None:
    """Its .index, .timeindex and .snapshot, and the rest of the .log's last block."""
    volume = folder.volume
    if not volume.size or roll_at < _LEAST_SEGMENT_BYTES:
        return
    remove_indexes(folder, base_offset)  # A truncation may have made it active again.
    entries = min(batches, size // _BLOCK)
    files = (size, entries * _OFFSET_ENTRY, (entries + 1) * _TIME_ENTRY, 1)
    room = sum(each + -each % _BLOCK for each in files) - size
    folder.indexes[base_offset] = room = max(min(room, volume.limit - volume.used), 0)
    volume.used += room


def remove_indexes(folder: Folder, base_offset: int) -> None:
    folder.volume.used -= folder.indexes.pop(base_offset, 0)
