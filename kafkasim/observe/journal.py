"""The most recent events, as the report and the HTTP API show them."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Any

from kafkasim_actors.events import Event
from kafkasim_actors.kernel.time import SECOND

EVENTS_KEPT = 5000
Entry = dict[str, Any]


class Journal:
    def __init__(self) -> None:
        self.last_id = 0
        self.listeners: list[Callable[[Entry], None]] = []
        self._entries: deque[Entry] = deque(maxlen=EVENTS_KEPT)

    def add(self, now: int, node: str, event: Event) -> None:
        self.last_id += 1
        entry = {"id": self.last_id, "at": now / SECOND, "type": event.type, "node": node}
        entry |= {k: list(v) if isinstance(v, tuple) else v for k, v in vars(event).items()}
        entry["message"] = event.sentence(node)
        self._entries.append(entry)
        for listener in self.listeners:
            listener(entry)

    def after(self, event_id: int, limit: int = EVENTS_KEPT) -> list[Entry]:
        skip = max(len(self._entries) - (self.last_id - event_id), 0)
        return list(islice(self._entries, min(skip, EVENTS_KEPT), min(skip, EVENTS_KEPT) + limit))

    def shift_ids(self, by: int) -> None:
        """Renumber the events, past and future, to follow those of an earlier run."""
        self.last_id += by
        for entry in self._entries:
            entry["id"] += by
