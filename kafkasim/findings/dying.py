"""Which consumers and processors died of a fatal error, and what that error means."""

import re
from collections.abc import Iterator

from kafkasim.findings.wording import Finding, at, explanation, fenced, told
from kafkasim.observe.recorder import Recorder
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import Error

_MEANINGS = {
    Error.FENCED_INSTANCE_ID.name: "a second consumer had joined with its group.instance.id",
    Error.UNRELEASED_INSTANCE_ID.name: "a member of the group still held its group.instance.id",
    Error.INVALID_SESSION_TIMEOUT.name: (
        "its session.timeout.ms was outside group.min.session.timeout.ms and"
        " group.max.session.timeout.ms"
    ),
    Error.INCONSISTENT_GROUP_PROTOCOL.name: (
        "the group had no assignor or protocol in common with it"
    ),
    Error.GROUP_MAX_SIZE_REACHED.name: "the group had as many members as the brokers allow",
    Error.UNSUPPORTED_ASSIGNOR.name: (
        "its group.remote.assignor was not among group.consumer.assignors"
    ),
    **fenced("its"),
}


def died(recorder: Recorder) -> Iterator[Finding]:
    for case in recorder.deaths.cases():
        words = re.findall(r"\b[A-Z_]{4,}\b", case.reason)
        error = next((word for word in words if word in Error.__members__), None)
        harm = f"{case.consumer} of group {case.group} died {at(case.at)}: {case.reason}"
        chain = told(case.causes)
        if error in _MEANINGS and not any(c.action == "fail_requests" for c in case.causes):
            chain.append(_MEANINGS[error])
        if case.back_at is None:
            chain.append("its process was not started again")
        else:
            chain.append(f"its process was started again {at(case.back_at)}")
        if case.count > 1:
            chain.append(f"the group had {case.count:,} such deaths in all")
        text = explanation(harm, chain)
        yield Finding("died", case.count, text, group=case.group, error=error, at=case.at / SECOND)
