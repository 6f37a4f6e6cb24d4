"""Remedies for disks that fill up, and for moves that go too fast or too slowly."""

from collections.abc import Iterator

from kafkasim.lab.draft import Draft, Path
from kafkasim.lab.remedies.case import Case, remedy, topics_of
from kafkasim.spec.actions.cluster_changes import AddBroker, Reassign, RemoveBroker, ResizeDisk
from kafkasim.spec.actions.topic_changes import SetConfig
from kafkasim.spec.reading.units import format_bandwidth, format_size, round_up
from kafkasim_protocol.settings.broker import THROTTLED_RATES

_SMALLEST_SEGMENT = 1 << 20  # Kafka's own minimum.


def _filled_at(case: Case) -> float | None:
    findings = case.base.report["findings"]
    return min((f["at"] for f in findings if f["kind"] == "disk_full" and f["at"]), default=None)


def _disks(case: Case) -> Iterator[tuple[Path, int]]:
    """Each place that gives a disk its size."""
    scenario = case.layout.scenario
    if scenario.cluster.disk:
        yield ("cluster", "disk"), scenario.cluster.disk
    for place, broker in enumerate(scenario.cluster.brokers):
        if broker.disk:
            yield ("cluster", "brokers", place, "disk"), broker.disk
    for place, step in enumerate(scenario.timeline):
        if isinstance(step.action, AddBroker) and step.action.disk:
            yield ("timeline", place, "disk"), step.action.disk
        elif isinstance(step.action, ResizeDisk):
            yield ("timeline", place, "size"), step.action.size


@remedy("give the brokers larger disks", "Logs that go on growing will fill those too.")
def larger_disks(draft: Draft, case: Case) -> None:
    if not (filled_at := _filled_at(case)):
        return
    report, disks = case.base.report, list(_disks(case))
    smallest = min(size for _, size in disks)
    # Enough for its growth so far to go on to the end, or for all that there is if that is less.
    everything = sum(state["size_bytes"] for state in report["partitions"].values())
    growth = report["time"] / filled_at
    copying = any(_moves(case)) and everything > smallest
    enough = round_up(1.2 * (everything * min(growth, 2) if copying else smallest * growth))
    for path, size in disks:
        if size < enough:
            draft.set(path, format_size(enough))


@remedy("keep no more records than the disks hold", "Older records are then deleted.")
def retention_by_size(draft: Draft, case: Case) -> None:
    if not _filled_at(case):
        return
    replicas = max(broker["replicas"] for broker in case.base.report["brokers"].values())
    written = sum(bool(state["size_bytes"]) for state in case.base.report["partitions"].values())
    each = round_up(min(size for _, size in _disks(case)) / max(min(replicas, written), 1) / 10)
    for topic in topics_of(draft, case):
        if not all(0 <= kept <= each for kept in topic.values("retention.bytes")):
            topic.put("retention.bytes", each)
        topic.at_most("segment.bytes", max(each, _SMALLEST_SEGMENT))


@remedy("have retention look more often")
def frequent_retention(draft: Draft, case: Case) -> None:
    if _filled_at(case):
        draft.brokers().at_most("log.retention.check.interval.ms", 5000)


@remedy("remove deleted segments sooner")
def prompt_deletion(draft: Draft, case: Case) -> None:
    for topic in topics_of(draft, case) if _filled_at(case) else ():
        topic.at_most("file.delete.delay.ms", 1000)


def _moves(case: Case) -> Iterator[tuple[int, Reassign | RemoveBroker]]:
    for place, step in enumerate(case.layout.scenario.timeline):
        if isinstance(step.action, Reassign | RemoveBroker):
            yield place, step.action


def _rates(case: Case) -> Iterator[Path]:
    """Where a step sets a throttle's rate by hand."""
    for place, step in enumerate(case.layout.scenario.timeline):
        for name in THROTTLED_RATES if isinstance(step.action, SetConfig) else ():
            if isinstance(step.action, SetConfig) and step.action.config.get(name) is not None:
                yield "timeline", place, "config", name


def _was_throttled(case: Case) -> bool:
    return any(state["throttled_seconds"] for state in case.base.report["partitions"].values())


@remedy("throttle the moves", "They then take longer.")
def throttle_moves(draft: Draft, case: Case) -> None:
    rate = format_bandwidth(round_up(case.layout.scenario.network.bandwidth / 10))
    for place, move in _moves(case):
        if not move.throttle:
            draft.mend(("timeline", place, "throttle"), rate)


@remedy("remove the throttle once the move has ended")
def verify_moves(draft: Draft, case: Case) -> None:
    for place, move in _moves(case):
        if isinstance(move, Reassign) and move.throttle and not move.verify:
            draft.mend(("timeline", place, "verify"), True)


@remedy("raise the throttle", "Copying then takes more of the brokers' bandwidth.")
def higher_throttle(draft: Draft, case: Case) -> None:
    if not _was_throttled(case):
        return
    report = case.base.report
    # Every follower's share of the inflow counts, and as much again is left to catch up with.
    inflow = max(broker["bytes_in"] for broker in report["brokers"].values()) / report["time"]
    needed = inflow * max(len(state["replicas"]) for state in report["partitions"].values())
    for place, move in _moves(case):
        if move.throttle:
            rate = round_up(max(needed, 2 * move.throttle))
            draft.mend(("timeline", place, "throttle"), format_bandwidth(rate))
    for path in _rates(case):
        draft.mend(path, str(round_up(max(needed, 2 * float(draft.get(*path))))))


@remedy("copy with no throttle", "Copying then takes all the bandwidth that it can.")
def no_throttle(draft: Draft, case: Case) -> None:
    if _was_throttled(case):
        for place, _ in _moves(case):
            draft.mend(("timeline", place, "throttle"), None)
        for path in _rates(case):
            draft.mend(path, str(10 * case.layout.scenario.network.bandwidth))
