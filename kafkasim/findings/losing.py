"""Why acknowledged records are gone."""

from collections.abc import Iterator

from kafkasim.errors import listing
from kafkasim.findings.wording import ALLOWED_BY, Finding, at, explanation, records, told, were
from kafkasim.observe.cases import Succession, Unclean, Unconfirmed
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.kernel.time import SECOND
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
    causes = dict.fromkeys(cause for stretch in stretches for cause in stretch.causes)
    chain = [
        *told(list(causes)),
        "with acks=0 the producer counted them as delivered once they were on the connection",
        "no leader ever wrote them",
    ]
    if refusal := next((stretch.refusal for stretch in stretches if stretch.refusal), None):
        when, broker, error = refusal
        chain[-1] = f"{broker_name(broker)} began refusing them with {Error(error).name} {at(when)}"
    text = explanation(_harm(partition, count), chain)
    began = stretches[0].at / SECOND if stretches else None
    return Finding("lost", count, text, partition, at=began)


def _in_succession(partition: str, count: int, acks: set[int], case: Succession) -> Finding:
    old, new = broker_name(case.old_leader), broker_name(case.new_leader)
    weak = listing(f"acks={level}" for level in sorted(acks - {ACKS_ALL}))
    chain = told(case.causes)
    if old == new:
        chain.append(f"{new} came back as the leader {at(case.at)}")
    else:
        if weak and case.after_deposition:
            chain.append(f"{old} went on accepting {weak} writes")
        elif weak and not case.committed:
            chain.append(f"{old} had accepted {weak} writes that were not yet replicated")
        how = ", by an unclean election," if case.unclean not in (None, Unclean.TRUSTED) else ""
        chain.append(f"{new} became leader {at(case.at)}{how}")
    chain[-1] += f" with a log that ended at offset {case.cut}"
    if case.unclean:
        chain.append(ALLOWED_BY[case.unclean])
    if case.sole_copy and any(c.action == "wipe_disk" and old in c.nodes for c in case.causes):
        chain.append(f"the only full copy was on {old}, and that was wiped")
    if case.discarded:
        when, event = case.discarded
        chain.append(f"{old} discarded offsets {event.offset}-{event.end_offset - 1} {at(when)}")
    text = explanation(_harm(partition, count), chain)
    return Finding("lost", count, text, partition, at=case.at / SECOND)
