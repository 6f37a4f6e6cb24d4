"""Which groups read more slowly than their topics were written, and what set their pace."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.wording import Finding, explanation, records, seconds, told
from kafkasim.observe.backlogs import Shortfall
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_protocol.names import split_partition, topic_of

_HOT = 1.5  # Times a partition's even share of the writes.


def lagging(recorder: Recorder) -> Iterator[Finding]:
    """A group's spells make one finding, which tells of the deepest."""
    worst: dict[str, Shortfall] = {}
    for name, case in recorder.backlogs.harmful():
        if name not in worst or case.waiting > worst[name].waiting:
            worst[name] = case
    for name, case in worst.items():
        partitions = sorted(case.partitions, key=split_partition)
        harm = (
            f"Group {name} fell ever further behind in {listing(partitions)} from"
            f" {seconds(case.since)} to {seconds(case.until)}, when it had"
            f" {records(case.waiting)} waiting"
        )
        readers = case.readers or recorder.progress.groups[name].subscribers
        # A producer sends more to these partitions while others of the topic are out.
        topics, times = dict.fromkeys(map(topic_of, partitions)), (case.since, case.until)
        causes = recorder.evidence.causes_of_readers(topics, readers, name, times)
        yield Finding(
            "lagging",
            case.waiting,
            explanation(harm, [*told(causes), *_why(case)]),
            partition=partitions[0] if len(partitions) == 1 else None,
            group=name,
            at=case.since / SECOND,
        )


def _why(case: Shortfall) -> Iterator[str]:
    written, read = (n * SECOND / (case.until - case.since) for n in (case.written, case.read))
    pace = "1 record" if _rate(read) == "1" else f"{_rate(read)} records"
    yield f"the group read {pace} a second there, while {_rate(written)} came in"
    for interval in sorted(set(case.readers.values()) - {0}, reverse=True):
        who = listing(sorted(name for name, own in case.readers.items() if own == interval))
        time = seconds(interval) if interval >= SECOND else f"{interval / MS:g} ms"
        yield f"{who} took {time} over each record"
    share = case.written / case.written_to_all
    if share >= _HOT * len(case.partitions) / case.partitions_in_all:
        yield (
            f"{share:.0%} of the group's records went to {len(case.partitions):,} of its"
            f" {case.partitions_in_all:,} partitions, and only one member reads a partition"
        )


def _rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
