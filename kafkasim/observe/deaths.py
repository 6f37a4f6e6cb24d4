"""Consumers and processors that ended over an error which their client could not get past."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kafkasim.observe.causes import Cause
from kafkasim.observe.evidence import Evidence
from kafkasim_actors.kernel.time import NEVER

_FATAL = "failed: "  # How an application's reason for such an exit begins.


@dataclass(frozen=True)
class Death:
    """The first of those in one group that had one reason."""

    at: int
    consumer: str
    group: str
    reason: str
    causes: list[Cause]
    back_at: int | None = None
    count: int = 1


class Deaths:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._wanted: dict[str, tuple[str, tuple[str, ...]]] = {}  # Each one's group and topics.
        self._past: dict[tuple[str, str], Death] = {}
        self.down: dict[str, Death] = {}  # By consumer, while it is dead and still wanted.

    def subscribed(self, consumer: str, group: str, topics: tuple[str, ...]) -> None:
        self._wanted[consumer] = group, topics

    def retired(self, consumer: str) -> None:
        self._wanted.pop(consumer, None)
        if death := self.down.pop(consumer, None):
            _add(self._past, death)

    def node_down(self, node: str, reason: str, now: int) -> None:
        """An error on the way out is no harm to one that has been told to stop."""
        if node not in self._wanted or not reason.startswith(_FATAL):
            return
        group, topics = self._wanted[node]
        causes = self._evidence.causes_of_readers(topics, [node], group, (now, now))
        if not any(c.action == "stop" and node in c.nodes and c.ended_at == NEVER for c in causes):
            self.down[node] = Death(now, node, group, reason.removeprefix(_FATAL), causes)

    def node_up(self, node: str, now: int) -> None:
        # Only a restart that had been asked for comes in the same instant.
        if (death := self.down.pop(node, None)) and now > death.at:
            _add(self._past, replace(death, back_at=now))

    def cases(self) -> Iterator[Death]:
        cases = dict(self._past)
        for death in self.down.values():
            _add(cases, death)
        yield from cases.values()


def _add(cases: dict[tuple[str, str], Death], death: Death) -> None:
    if other := cases.get(key := (death.group, death.reason)):
        death = replace(other if other.at <= death.at else death, count=other.count + 1)
    cases[key] = death
