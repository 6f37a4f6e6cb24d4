"""Batches and logs for the tests of rules."""

from kafkasim_actors.runtime.disk import Folder
from kafkasim_actors.seams import Seams
from kafkasim_actors.storage.log import TOPIC_ID, Log
from kafkasim_protocol.records.batch import Batch, Run, batch_size, pack_runs
from kafkasim_protocol.settings import TopicConfig


def batch_of(runs, **fields):
    runs = [Run(*run) for run in runs]
    return Batch(
        base_offset=0,
        leader_epoch=0,
        span=runs[-1].end_delta,
        records=sum(run.records for run in runs),
        size=batch_size(runs),
        max_timestamp=max(run.timestamp for run in runs),
        producer_id=-1,
        producer_epoch=-1,
        base_sequence=-1,
        origin="app",
        serial=0,
        keyed=all(run.key is not None for run in runs),
        payload=pack_runs(runs),
    )._replace(**fields)


def new_log(**config):
    return Log("t/0", "/logs", Folder(checkpoints={TOPIC_ID: 1}), TopicConfig(**config), Seams())


def reopen(log):
    return Log(log.partition, log.log_dir, log.folder, log.config, Seams())


def write(log, count=1, timestamp=0, key=None, value=100, epoch=0, now=0, **fields):
    """Append one batch. With the defaults it is 170 bytes."""
    runs = [(0, count, timestamp, key, value)]
    log.append(batch_of(runs, base_offset=log.end_offset, leader_epoch=epoch, **fields), now)


def bases(log):
    return [segment.base_offset for segment in log.segments]
