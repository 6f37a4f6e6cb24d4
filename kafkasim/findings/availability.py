"""Why a partition had no leader, or a group stood still."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.stalls import Stall
from kafkasim.findings.wording import Finding, at, explanation, faults, records, seconds
from kafkasim.observe.cases import Outage
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.events import CommitFailed, GroupRebalancing, PollTimeout
from kafkasim_protocol.names import broker_name


def leaderless(recorder: Recorder, now: int) -> Iterator[Finding]:
    """Partitions that last went offline together make one finding, which counts them."""
    together: dict[int, list[Outage]] = {}
    for outage in recorder.evidence.outages.values():
        together.setdefault(outage.at, []).append(outage)
    for outages in together.values():
        names = [outage.state.name for outage in outages]
        longest = max(recorder.ledger.partitions[name].leaderless.total(now) for name in names)
        case = outages[0]
        up_to = "up to " if len(names) > 1 else ""
        harm = f"{listing(names)} had no leader for {up_to}{seconds(longest)} in all"
        chain = [*faults(case.faults), f"the controller had no safe replica to elect {at(case.at)}"]
        if case.ended:
            chain.append(f"{broker_name(case.ended[1])} became leader {at(case.ended[0])}")
        partition = names[0] if len(names) == 1 else None
        yield Finding("leaderless", len(names), explanation(harm, chain, _cure(case)), partition)


def _cure(case: Outage) -> str:
    if len(case.state.replicas) == 1:
        return "A replication factor above 1 prevents this"
    if case.stale_replicas:
        return (
            f"{listing(map(broker_name, case.stale_replicas))} could have led, but was behind:"
            " unclean.leader.election.enable=true trades this outage for lost records"
        )
    return "Every replica was out at once; only more replicas, on other racks, prevent that"


def stalled(stalls: dict[str, Stall]) -> Iterator[Finding]:
    for group, stall in stalls.items():
        harm = (
            f"Group {group} made no progress from {seconds(stall.since)} to {seconds(stall.until)},"
            f" with {records(stall.lag)} waiting"
        )
        yield Finding("stalled", stall.lag, explanation(harm, *_why_stalled(stall)), group=group)


def _why_stalled(stall: Stall) -> tuple[list[str], str]:
    if stall.outlived_topic:
        chain = [
            f"its commit for {stall.outlived_topic} has a leader epoch from a deleted topic",
            "the consumer takes all metadata with a lower epoch for stale",
        ]
        return chain, "Stopping the group before a topic is deleted and made again prevents this"
    recent_events = [entry for entry in stall.recent_events if entry.at >= stall.since]
    chain = faults(stall.faults)
    for entry in recent_events:
        if isinstance(entry.event, PollTimeout):
            limit = entry.event.max_poll_interval_ms
            chain.append(f"{entry.node} passed max.poll.interval.ms ({limit}) {at(entry.at)}")
            chain.append("each time that happens it loses its commit and starts over")
            return chain, "A lower max.poll.records or a higher max.poll.interval.ms prevents this"
    for entry in reversed(recent_events):
        if isinstance(entry.event, CommitFailed | GroupRebalancing):
            chain.append(f"{entry.event.sentence(entry.node).removesuffix('.')} {at(entry.at)}")
            break
    if stall.faults:
        return chain, "Shorter session.timeout.ms and request.timeout.ms make it move on sooner"
    return [*chain, f"{listing(stall.consumers)} finished no new record"], ""
