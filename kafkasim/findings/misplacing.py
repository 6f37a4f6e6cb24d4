"""Why a log holds a record twice, or late."""

from collections.abc import Iterator

from kafkasim.findings.wording import Finding, at, explanation, records, told, were
from kafkasim.observe.cases import Misplacement
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import Error


def duplicated(recorder: Recorder) -> Iterator[Finding]:
    for name, count, case in _cases(recorder, "duplicated"):
        chain = [
            *_until_the_retry(case, "a batch that had been written"),
            f"the second copy went in at offset {case.offset} {at(case.at)}",
        ]
        chain.append(_why_not_caught(case))
        copies = "copy of a record" if count == 1 else "copies of records"
        harm = f"{name} holds {count:,} extra {copies}"
        yield Finding("duplicated", count, explanation(harm, chain), name, at=case.at / SECOND)


def reordered(recorder: Recorder) -> Iterator[Finding]:
    for name, count, case in _cases(recorder, "reordered"):
        chain = [
            *_until_the_retry(case, "a batch while later ones were in flight"),
            f"it went in behind them, at offset {case.offset} {at(case.at)}",
        ]
        chain.append(_why_not_caught(case))
        harm = f"{records(count)} of {name} {were(count)} stored out of order"
        yield Finding("reordered", count, explanation(harm, chain), name, at=case.at / SECOND)


def _cases(recorder: Recorder, kind: str) -> Iterator[tuple[str, int, Misplacement]]:
    for (case_kind, name), case in recorder.evidence.misplacements.items():
        count = getattr(recorder.ledger.partitions[name].history, kind)
        if case_kind == kind and count:
            yield name, count, case


def _until_the_retry(case: Misplacement, what: str) -> list[str]:
    if case.retry is None:
        return [*told(case.causes), f"{case.producer} sent {what}"]
    when, error = case.retry
    return [
        *told(case.causes),
        f"{case.producer} got {Error(error).name} {at(when)} and resent {what}",
    ]


def _why_not_caught(case: Misplacement) -> str:
    if not case.idempotent:
        return "the producer was not idempotent, so the leader had no sequence numbers to go by"
    if case.new_epoch:
        return "the producer had moved to a new epoch after a gap in its sequence numbers"
    return "the leader no longer knew the producer's sequence numbers"
