"""Why a group processed records twice, or not at all."""

from collections.abc import Iterator

from kafkasim.findings.wording import Finding, at, explanation, faults, records
from kafkasim.observe.cases import Redelivery, Skip
from kafkasim.observe.events import ChangeApplied
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.events import (
    GroupRebalancing,
    MemberRemoved,
    NodeDown,
    OffsetReset,
    OffsetsExpired,
    PollTimeout,
)

_COMMIT_MORE = (
    "Committing more often (commit_every, auto.commit.interval.ms) narrows this;"
    " only processing that is safe to repeat makes it harmless"
)


def redelivered(recorder: Recorder) -> Iterator[Finding]:
    for (group, _), case in recorder.evidence.redeliveries.items():
        cause, cure = _why_again(case)
        chain = [
            *cause,
            f"{case.consumer} resumed {case.partition} from offset {case.offset} {at(case.at)}",
        ]
        harm = f"Group {group} processed {records(case.count)} again"
        yield Finding("redelivered", case.count, explanation(harm, chain, cure), group=group)


def _why_again(case: Redelivery) -> tuple[list[str], str]:
    if case.cause is None:
        return faults(case.faults), _COMMIT_MORE
    when, who = at(case.cause.at), case.previous
    match case.cause.event:
        case PollTimeout(max_poll_interval_ms=limit):
            return (
                [
                    *faults(case.faults),
                    f"{who} passed max.poll.interval.ms ({limit}) {when} and left the group",
                    "its commit could not be made",
                ],
                "A lower max.poll.records or a higher max.poll.interval.ms prevents this",
            )
        case NodeDown(reason=reason):
            return [f"{who} {reason} {when}, with work that it had not committed"], _COMMIT_MORE
        case MemberRemoved(reason=reason):
            return (
                [*faults(case.faults), f"{who} was put out of the group {when}, as {reason}"],
                "A session.timeout.ms that outlasts the fault prevents this",
            )
        case ChangeApplied():
            return [f"the group's offsets were moved back {when}"], "That is what a reset is for"
        case OffsetsExpired():
            return [
                f"its offsets expired {when}"
            ], "A longer offsets.retention.minutes prevents this"
        case GroupRebalancing(reason=reason):
            chain = [*faults(case.faults), f"a rebalance began {when}, as {reason}"]
            return [*chain, f"{who} gave the partition up with work not committed"], _COMMIT_MORE
    return faults(case.faults), _COMMIT_MORE


def skipped(recorder: Recorder) -> Iterator[Finding]:
    ledger = recorder.ledger
    for (group, _), case in recorder.evidence.skips.items():
        readings = ledger.groups[group].readings
        count = sum(
            passed.common(readings[name].skipped(ledger.partitions[name])).size
            for name, passed in case.records.items()
        )
        if count:
            harm = f"Group {group} never processed {records(count, 'acknowledged')}"
            yield Finding("skipped", count, explanation(harm, *_why_skipped(case)), group=group)


def _why_skipped(case: Skip) -> tuple[list[str], str]:
    jump = f"it went from offset {case.start} to {case.end} of {case.partition} {at(case.at)}"
    event = case.cause.event if case.cause else None
    if isinstance(event, ChangeApplied):
        return ["the group's offsets were reset", jump], "That is what a reset is for"
    chain, cures = [], []
    if case.deleted:
        chain.append("the oldest records were deleted before the group had read them")
        cures.append("Longer retention (retention.ms, retention.bytes) or a faster group")
    if isinstance(event, OffsetReset) and case.cause:
        if case.expired and event.previous is None:
            chain.append(f"its offsets expired {at(case.expired.at)}")
        had = (
            "had no commit"
            if event.previous is None
            else f"could not fetch offset {event.previous}"
        )
        chain.append(f"{case.cause.node} {had}, and applied auto.offset.reset={event.policy}")
        if event.policy != "earliest":
            cures.append("auto.offset.reset=earliest")
    elif not case.deleted:
        chain.append("its committed offset was ahead of what it had processed in this log")
        cures.append("Committing only after processing, with the leader epoch,")
    return [*chain, jump], f"{', with '.join(cures)} prevents this" if cures else ""
