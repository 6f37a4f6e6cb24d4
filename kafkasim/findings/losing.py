"""Why acknowledged records are gone."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.wording import Finding, at, explanation, faults, records, were
from kafkasim.observe.cases import Succession, Unconfirmed
from kafkasim.observe.recorder import Recorder
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.produce import ACKS_ALL
from kafkasim_protocol.names import broker_name


def lost(recorder: Recorder) -> Iterator[Finding]:
    evidence = recorder.evidence
    for name, partition in recorder.ledger.partitions.items():
        if not partition.acked or not (left := partition.lost()).size:
            continue
        for succession in reversed(evidence.successions.get(name, ())):
            if gone := succession.orphans.common(left):
                left = left.minus(gone)
                acks = {recorder.ledger.acks[origin] for origin in gone}
                yield _in_succession(name, gone.size, acks, succession)
        # Whatever no leader ever wrote was sent with acks=0.
        stretches = [s for s in evidence.unconfirmed.get(name, ()) if s.records.common(left)]
        if left.size:
            yield _never_written(name, left.size, stretches)


def _harm(partition: str, count: int) -> str:
    return f"{records(count, 'acknowledged')} of {partition} {were(count)} lost"


def _never_written(partition: str, count: int, stretches: list[Unconfirmed]) -> Finding:
    recent_events = {entry.event.fault: entry for stretch in stretches for entry in stretch.faults}
    chain = [
        *faults(list(recent_events.values())),
        "with acks=0 the producer counted them as delivered once they were on the connection",
        "no leader ever wrote them",
    ]
    if refusal := next((stretch.refusal for stretch in stretches if stretch.refusal), None):
        when, broker, error = refusal
        chain[-1] = f"{broker_name(broker)} began refusing them with {Error(error).name} {at(when)}"
    text = explanation(_harm(partition, count), chain, "acks=all prevents this")
    return Finding("lost", count, text, partition)


def _in_succession(partition: str, count: int, acks: set[int], case: Succession) -> Finding:
    old, new = broker_name(case.old_leader), broker_name(case.new_leader)
    weak = listing(f"acks={level}" for level in sorted(acks - {ACKS_ALL}))
    chain = faults(case.faults)
    if old == new:
        chain.append(f"{new} came back as the leader {at(case.at)}")
    else:
        if weak and case.after_deposition:
            chain.append(f"{old} went on accepting {weak} writes")
        elif weak and not case.committed:
            chain.append(f"{old} had accepted {weak} writes that were not yet replicated")
        how = ", by an unclean election," if case.unclean not in ("", "trusted") else ""
        chain.append(f"{new} became leader {at(case.at)}{how}")
    chain[-1] += f" with a log that ended at offset {case.cut}"
    if case.discarded:
        when, event = case.discarded
        chain.append(f"{old} discarded offsets {event.offset}-{event.end_offset - 1} {at(when)}")
    text = explanation(_harm(partition, count), chain, _cure(case, bool(weak)))
    return Finding("lost", count, text, partition)


def _cure(case: Succession, weak_acks: bool) -> str:
    on_new_leader = {
        entry.event.action
        for entry in case.faults
        if broker_name(case.new_leader) in entry.event.nodes
    }
    also = " with acks=all" if weak_acks else ""
    if not case.unclean or (
        not case.committed and case.old_leader != case.new_leader and weak_acks
    ):
        return "acks=all prevents this"
    if case.unclean == "setting":
        return (
            f"unclean.leader.election.enable=false{also} prevents this,"
            " at the price of staying offline until a safe replica returns"
        )
    if case.unclean == "request":
        return "Waiting for a safe replica, instead of forcing the election, prevents this"
    # It was the last resort: no replica was known to be whole.
    cures = []
    if "power_loss" in on_new_leader and "wipe_disk" not in on_new_leader:
        cures.append("flush.messages=1")
    if case.replicas == 1:
        cures.append("a replication factor of 3 with min.insync.replicas=2 and acks=all")
    elif case.min_isr == 1:
        cures.append(f"min.insync.replicas=2{also}")
    if case.unclean == "trusted" and case.replicas > 1:
        cures.append("KRaft, whose eligible leader replicas notice an unclean shutdown")
    if cures:
        return f"This is prevented by {', or by '.join(cures)}"
    return "No setting prevents this: every eligible replica had shut down uncleanly"
