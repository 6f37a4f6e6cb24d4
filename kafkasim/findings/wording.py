"""A finding, and the pieces that explanations are made of."""

from collections.abc import Iterable
from dataclasses import dataclass

from kafkasim.observe.cases import TimedFault
from kafkasim_actors.kernel.time import SECOND

_MOST_FAULTS_NAMED = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    count: int
    explanation: str
    partition: str | None = None
    group: str | None = None


def at(time: int) -> str:
    return f"at {seconds(time)}"


def seconds(time: int) -> str:
    return f"{time / SECOND:,.1f} s"


def records(count: int, adjective: str = "") -> str:
    return " ".join(filter(None, [f"{count:,}", adjective, "record" if count == 1 else "records"]))


def were(count: int) -> str:
    return "was" if count == 1 else "were"


def faults(recent_events: list[TimedFault]) -> list[str]:
    return [
        f"{_lower(entry.event.description)} {at(entry.at)}"
        for entry in recent_events[-_MOST_FAULTS_NAMED:]
    ]


def explanation(harm: str, chain: Iterable[str], cure: str) -> str:
    story = "; ".join(chain)
    if story.startswith(("the ", "a ", "its ", "with ")):
        story = story[0].upper() + story[1:]
    return " ".join(f"{sentence}." for sentence in (harm, story, cure) if sentence)


def _lower(text: str) -> str:
    return text[0].lower() + text[1:] if text.startswith(("The ", "A ")) else text
