"""A finding, and the pieces that explanations are made of.

An explanation says what happened. What would have happened otherwise only a rerun can tell.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from kafkasim.observe.cases import Unclean
from kafkasim.observe.causes import Cause
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.errors import Error

_MOST_CAUSES_NAMED = 5
ALLOWED_BY = {
    Unclean.SETTING: "unclean.leader.election.enable=true allowed that",
    Unclean.REQUEST: "an operator forced that election",
    Unclean.LAST_KNOWN_LEADER: "no replica was known to be whole, so the last known leader led",
    Unclean.TRUSTED: "under ZooKeeper it still counted as in sync, whatever it had lost",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    count: int
    explanation: str
    partition: str | None = None
    group: str | None = None
    producer: str | None = None
    error: str | None = None
    at: float | None = None  # When the case that it tells began, in seconds.


def at(time: int) -> str:
    return f"at {seconds(time)}"


def seconds(time: int) -> str:
    return f"{time / SECOND:,.1f} s"


def records(count: int, adjective: str = "") -> str:
    return " ".join(filter(None, [f"{count:,}", adjective, "record" if count == 1 else "records"]))


def were(count: int) -> str:
    return "was" if count == 1 else "were"


def told(causes: list[Cause]) -> list[str]:
    """The latest of them. Those before are only counted."""
    named = [
        f"{_lower(cause.description)} {at(cause.at)}" for cause in causes[-_MOST_CAUSES_NAMED:]
    ]
    if (earlier := len(causes) - len(named)) > 0:
        others = "fault or change" if earlier == 1 else "faults or changes"
        named[0] = f"after {earlier:,} other {others}, {named[0]}"
    return named


def explanation(harm: str, chain: Iterable[str]) -> str:
    story = "; ".join(chain)
    if story.startswith(
        (
            "the ",
            "a ",
            "its ",
            "with ",
            "after ",
            "each ",
            "no ",
            "nobody ",
            "every ",
            "they ",
            "retention, ",
            "writes ",
            "from ",
        )
    ):
        story = story[0].upper() + story[1:]
    return " ".join(f"{sentence}." for sentence in (harm, story) if sentence)


def _lower(text: str) -> str:
    return text[0].lower() + text[1:] if text.startswith(("The ", "A ")) else text


def fenced(whose: str) -> dict[str, str]:
    """What the errors of a fenced transactional producer mean, by their names."""
    meaning = (
        f"{whose} epoch was over, as it is once another producer takes its transactional.id or its"
        " transaction passes transaction.timeout.ms"
    )
    return {Error.PRODUCER_FENCED.name: meaning, Error.INVALID_PRODUCER_EPOCH.name: meaning}
