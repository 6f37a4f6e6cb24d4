"""Why a producer's sends failed."""

from collections.abc import Iterator

from kafkasim.findings.wording import Finding, at, explanation, fenced, seconds, told
from kafkasim.observe.cases import Failure
from kafkasim.observe.evidence import TOO_LARGE
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import (
    BUFFER_EXHAUSTED,
    DELIVERY_TIMEOUT,
    METADATA_TIMEOUT,
    PRODUCER_DIED,
    QUEUE_FULL,
    Error,
)

_REPLACED = (
    "its group had moved on and refused the offsets of its transaction, so that was aborted before"
    " they were sent"
)
_REFUSALS = {
    Error.INVALID_RECORD.name: "they were refused, as a compacted topic does those with no key",
    Error.INVALID_TIMESTAMP.name: "their timestamps were past message.timestamp.after.max.ms",
    Error.INVALID_TOPIC_EXCEPTION.name: "Kafka does not allow that name for a topic",
    Error.UNKNOWN_TOPIC_OR_PARTITION.name: (
        "librdkafka gives up on a partition that does not exist, and on a topic after"
        " topic.metadata.propagation.max.ms"
    ),
    Error.OUT_OF_ORDER_SEQUENCE_NUMBER.name: (
        "the leader lacked records that came before them in the producer's sequence"
    ),
    Error.UNKNOWN_MEMBER_ID.name: _REPLACED,
    Error.ILLEGAL_GENERATION.name: _REPLACED,
    **fenced("the producer's"),
}


def failed(recorder: Recorder) -> Iterator[Finding]:
    for case in recorder.evidence.failures.values():
        where = "" if case.elsewhere else case.where
        sends = f"{case.count:,} {'send' if case.count == 1 else 'sends'} of {case.producer}"
        when = f"from {seconds(case.at)} to {seconds(case.until)}"
        if seconds(case.at) == seconds(case.until):
            when = at(case.at)
        harm = f"{sends}{f' to {where}' if where else ''} failed with {case.error} {when}"
        yield Finding(
            "failed",
            case.count,
            explanation(harm, _why(case)),
            partition=where if "/" in where else None,
            producer=case.producer,
            error=case.error,
            at=case.at / SECOND,
        )


def _why(case: Failure) -> list[str]:
    if case.error in TOO_LARGE and case.limit:
        changes = [cause for cause in case.causes if cause.action == "set_config"]
        return [*told(changes), f"each record was larger than {case.limit}"]
    if case.error == PRODUCER_DIED:
        return [*told(case.causes[:-1]), f"{case.state} with them still in its buffer"]
    chain = [*told(case.causes), *([case.state] if case.state else [])]
    if case.error == DELIVERY_TIMEOUT:
        return [*chain, f"each was given up after {case.limit}, and may still have been written"]
    if case.error == BUFFER_EXHAUSTED:
        return [*chain, f"the records waiting to be acknowledged filled {case.limit}"]
    if case.error == QUEUE_FULL:
        full = f"the records waiting to be acknowledged filled {case.limit}"
        return [*chain, f"{full}, and librdkafka then refuses a record at once"]
    if case.error == METADATA_TIMEOUT:
        return [*chain, f"no metadata for their topic and partition came within {case.limit}"]
    if case.limit:
        return [*chain, f"the producer had used up its {case.limit}"]
    injected = any(cause.action == "fail_requests" for cause in case.causes)
    refusal = None if injected else _REFUSALS.get(case.error)
    return [*chain, refusal or "they were not sent again after that error"]
