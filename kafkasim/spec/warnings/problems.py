"""What the warnings share."""

from typing import NamedTuple

from kafkasim.errors import listing
from kafkasim.spec.in_force.clients import AnyClient
from kafkasim.spec.in_force.cluster import Topic
from kafkasim.spec.in_force.timeline import InForce
from kafkasim_protocol.settings.names import TOPIC_SYNONYMS

MOST_OF_A_KIND = 10
Routes = dict[tuple[AnyClient, str], str]  # A client and a topic, with a place in the scenario.


class Problem(NamedTuple):
    kind: str  # In the plural, to count those that are not shown.
    cause: str


def first_few(kind: str, lines: list[str]) -> list[str]:
    """The lines about one kind of problem, with a count in place of most of a long list."""
    more = len(lines) - MOST_OF_A_KIND
    return [*lines[:MOST_OF_A_KIND], f"{kind}: {more:,} more"] if more > 0 else lines


def setting_in_words(scenario: InForce, name: str, value: object, brokers: list[str]) -> str:
    """A topic setting, by the name under which it was given."""
    shown = f"{value:,}" if isinstance(value, int) else value
    if not brokers:
        return f"the topic's {name} ({shown})"
    if len(brokers) == len(scenario.brokers.configs):
        return f"the brokers' {TOPIC_SYNONYMS[name]} ({shown})"
    return f"{TOPIC_SYNONYMS[name]} on {listing(brokers)} ({shown})"


def topic_in_words(name: str, topic: Topic) -> str:
    return f"the auto-created topic {name}" if topic.automatic else name


def beside(consumer: AnyClient, other: AnyClient, now: int) -> bool:
    return other is not consumer and other.is_active(now)
