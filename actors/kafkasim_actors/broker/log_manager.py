"""Kafka's LogManager: a broker's logs across its `log.dirs`, and their background chores."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from kafkasim_actors.broker.context import BrokerContext, OnKRaft
from kafkasim_actors.events import DiskFull, LogDirFailed
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import every
from kafkasim_actors.runtime.disk import Folder
from kafkasim_actors.storage.cleaner import Cleaner
from kafkasim_actors.storage.log import TOPIC_ID, Log
from kafkasim_actors.storage.preload import preload
from kafkasim_actors.storage.retention import Retention
from kafkasim_protocol.names import topic_of

_CLEAN_SHUTDOWN = ".kafka_cleanshutdown"
_DIRECTORY_ID = "meta.properties"


class LogManager:
    def __init__(self, context: BrokerContext, on_disk_failure: Callable[[], None]) -> None:
        self._context = context
        self._process = context.process
        self._dirs = {name: self._process.disk.log_dir(name) for name in context.config.log_dirs}
        kraft = isinstance(context.setup.control_plane, OnKRaft)
        for place, folder in enumerate(self._dirs.values()):
            folder.volume.start_up(has_metadata_log=kraft and place == 0)
            # As with Kafka's LogDirFailureChannel, the write that failed is answered first.
            folder.volume.on_full = partial(self._process.call_later, 0, on_disk_failure)
        self._new_log = self._process.seam(Log)
        self._retention = self._process.seam(Retention)
        self._cleaner = self._process.seam(Cleaner)
        self._logs_in = Counter[str]()
        self.logs: dict[str, Log] = {}
        self.on_new_start: Callable[[str], None] = lambda partition: None  # After retention.
        self.offline_dirs: list[str] = []
        self.offline_partitions: dict[str, None] = {}
        self.take_failed_dirs_offline(starting=True)
        # The last shutdown was clean only if every directory says so. After any other, unflushed
        # records may be gone, and the controller must not count on this broker (KIP-966).
        markers = {folder.checkpoints.pop(_CLEAN_SHUTDOWN, -1) for folder in self._dirs.values()}
        self.previous_broker_epoch: int = markers.pop() if len(markers) == 1 else -1
        self.new_disk = not any(_DIRECTORY_ID in each.checkpoints for each in self._dirs.values())
        for log_dir, folder in self._dirs.items():
            folder.checkpoints[_DIRECTORY_ID] = True
            for partition in folder.folders:
                self._open(partition, log_dir, folder.folder(partition))

    @property
    def all_dirs_failed(self) -> bool:
        return not self._dirs

    def start_chores(self) -> None:
        config, process = self._context.config, self._process
        first = config.log_initial_task_delay_ms * MS
        every(process, config.log_retention_check_interval_ms * MS, self._apply_retention, first)
        every(process, config.log_flush_scheduler_interval_ms * MS, self._flush_due_logs, first)
        every(process, config.log_cleaner_backoff_ms * MS, self._compact)
        every(process, config.replica_high_watermark_checkpoint_interval_ms * MS, self._checkpoint)
        every(process, config.producer_id_expiration_check_interval_ms * MS, self._expire_producers)

    def get_or_create(self, partition: str, topic_id: int) -> Log:
        """A new log goes to the directory that has the fewest."""
        if partition not in self.logs:
            log_dir = min(self._dirs, key=self._logs_in.__getitem__)
            folder = self._dirs[log_dir].folder(partition)
            folder.checkpoints[TOPIC_ID] = topic_id
            if shape := self._process.disk.preloads.get(topic := topic_of(partition)):
                preload(folder, shape, self._context.topic_config(topic))
            self._open(partition, log_dir, folder)
        return self.logs[partition]

    def delete(self, partition: str) -> None:
        log = self.logs.pop(partition)
        self._logs_in[log.log_dir] -= 1
        del self._dirs[log.log_dir].folders[partition]
        size = log.size + sum(log.folder.indexes.values())
        log.volume.used -= size
        self._delete_later(log, size, self._context.config.log_segment_delete_delay_ms)
        self._process.observer.log_deleted(self._context.broker_id, log)

    def take_failed_dirs_offline(self, starting: bool = False) -> None:
        """A directory that fails stays offline for the life of the process (KIP-112)."""
        for log_dir in list(filter(self._process.disk.is_unusable, self._dirs)):
            if (volume := self._dirs[log_dir].volume).full:
                self._process.emit(
                    DiskFull(
                        log_dir,
                        volume.capacity or 0,
                        volume.deleted,
                        volume.has_other_files,
                        starting,
                    )
                )
            partitions = self._dirs.pop(log_dir).folders
            self.offline_dirs.append(log_dir)
            for partition in partitions:
                self.logs.pop(partition, None)
                self.offline_partitions[partition] = None
            self._process.emit(LogDirFailed(log_dir, len(partitions)))

    def shut_down(self) -> None:
        """The marker comes last, because it promises that everything is on the disk."""
        for log in self.logs.values():
            log.flush(self._process.loop.now)
        self._checkpoint()
        for folder in self._dirs.values():
            if not folder.volume.full:
                folder.checkpoints[_CLEAN_SHUTDOWN] = self._context.epoch

    def _open(self, partition: str, log_dir: str, folder: Folder) -> None:
        config = self._context.topic_config(topic_of(partition))
        log = self._new_log(partition, log_dir, folder, config, self._process.seam)
        log.flushed_at = self._process.loop.now
        self.logs[partition] = log
        self._logs_in[log_dir] += 1
        self._process.observer.log_opened(self._context.broker_id, log)

    def _apply_retention(self) -> None:
        for log in self.logs.values():
            before, used, start = log.segments.copy(), log.volume.used, log.start_offset
            for event in self._retention(log, self._process.timestamp).delete_old_segments():
                self._process.emit(event)
            self._delete_later(log, used - log.volume.used, log.config.file_delete_delay_ms)
            self._process.observer.retention_ran(self._context.broker_id, log, before)
            if log.start_offset > start:
                self.on_new_start(log.partition)

    def _delete_later(self, log: Log, size: int, delay_ms: int) -> None:
        """LocalLog.deleteSegmentFiles. Reads in progress get time to end, so room comes late."""
        if size > 0 and log.volume.limited:
            log.volume.keep_deleted(size)
            self._process.call_later(delay_ms * MS, log.volume.remove_deleted, size)

    def _flush_due_logs(self) -> None:
        now = self._process.loop.now
        for log in self.logs.values():
            if now - log.flushed_at >= log.config.flush_ms * MS:
                log.flush(now)

    def _compact(self) -> None:
        for log in self.logs.values():
            if "compact" in log.config.cleanup_policy:
                before, used = log.segments.copy(), log.volume.used
                if event := self._cleaner(log, self._process.timestamp).maybe_compact():
                    self._process.emit(event)
                self._delete_later(log, used - log.volume.used, log.config.file_delete_delay_ms)
                self._process.observer.cleaner_ran(self._context.broker_id, log, before)

    def _checkpoint(self) -> None:
        for log in self.logs.values():
            log.checkpoint_high_watermark()
        for folder in self._dirs.values():
            # A checkpoint is written to a new file, so even an idle broker meets a full disk.
            if folder.volume.used >= folder.volume.limit:
                folder.volume.run_out()

    def _expire_producers(self) -> None:
        cutoff = self._process.timestamp - self._context.config.producer_id_expiration_ms
        for log in self.logs.values():
            log.producers.expire(cutoff)
