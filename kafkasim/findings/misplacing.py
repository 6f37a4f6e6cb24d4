"""Why a log holds a record twice, or late."""

from collections.abc import Iterator

from kafkasim.findings.wording import Finding, at, explanation, faults, records, were
from kafkasim.observe.cases import Misplacement
from kafkasim.observe.recorder import Recorder
from kafkasim_protocol.errors import Error


def duplicated(recorder: Recorder) -> Iterator[Finding]:
    for name, count, case in _cases(recorder, "duplicated"):
        chain = [
            *_until_the_retry(case, "a batch that had been written"),
            f"the second copy went in at offset {case.offset} {at(case.at)}",
        ]
        cure = "enable.idempotence=true, which needs acks=all, prevents this"
        if case.idempotent:
            cure = _idempotence_failed(case)
        copies = "copy of a record" if count == 1 else "copies of records"
        harm = f"{name} holds {count:,} extra {copies}"
        yield Finding("duplicated", count, explanation(harm, chain, cure), name)


def reordered(recorder: Recorder) -> Iterator[Finding]:
    for name, count, case in _cases(recorder, "reordered"):
        chain = [
            *_until_the_retry(case, "a batch while later ones were in flight"),
            f"it went in behind them, at offset {case.offset} {at(case.at)}",
        ]
        cure = (
            "enable.idempotence=true prevents this,"
            " and so does max.in.flight.requests.per.connection=1"
        )
        if case.idempotent:
            cure = _idempotence_failed(case)
        harm = f"{records(count)} of {name} {were(count)} stored out of order"
        yield Finding("reordered", count, explanation(harm, chain, cure), name)


def _cases(recorder: Recorder, kind: str) -> Iterator[tuple[str, int, Misplacement]]:
    for (case_kind, name), case in recorder.evidence.misplacements.items():
        count = getattr(recorder.ledger.partitions[name].history, kind)
        if case_kind == kind and count:
            yield name, count, case


def _until_the_retry(case: Misplacement, what: str) -> list[str]:
    if case.retry is None:
        return [*faults(case.faults), f"{case.producer} sent {what}"]
    when, error = case.retry
    return [
        *faults(case.faults),
        f"{case.producer} got {Error(error).name} {at(when)} and resent {what}",
    ]


def _idempotence_failed(case: Misplacement) -> str:
    if case.new_epoch:
        return (
            "Idempotence did not help, because the producer had moved to a new epoch after a gap in"
            " its sequence. Retries and a delivery.timeout.ms that outlast the fault avoid that"
        )
    return (
        "Idempotence did not help, because the leader no longer knew the producer."
        " Longer retention and producer.id.expiration.ms prevent this"
    )
