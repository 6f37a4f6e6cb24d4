"""The service's events. Their ids keep rising when one scenario replaces another."""

import asyncio
from bisect import bisect_right
from collections import deque
from collections.abc import AsyncIterator, Callable
from itertools import islice
from operator import itemgetter

from kafkasim.engine import Engine
from kafkasim.observe.journal import EVENTS_KEPT, Entry

PAGE = 200
KEEP_ALIVE_SECONDS = 15.0


class Feed:
    def __init__(self) -> None:
        self.last_id = 0
        self.listeners: list[Callable[[Entry], None]] = []
        self._entries: deque[Entry] = deque(maxlen=EVENTS_KEPT)
        self._readers: dict[asyncio.Event, int] = {}  # Those who wait, and the last id each saw.
        self._closed = False

    def follow(self, engine: Engine) -> None:
        name, seed = engine.scenario.name, engine.scenario.seed
        self._add(
            {
                "id": self.last_id + 1,
                "at": 0.0,
                "type": "scenario_started",
                "node": "admin",
                "scenario": name,
                "seed": seed,
                "message": f"Scenario {name} started, with seed {seed}.",
            }
        )
        engine.journal.shift_ids(self.last_id)
        for entry in engine.journal.after(0):
            self._add(entry)
        self.last_id = engine.journal.last_id
        engine.journal.listeners.append(self._add)

    def after(self, event_id: int, limit: int) -> list[Entry]:
        first = bisect_right(self._entries, event_id, key=itemgetter("id"))
        return list(islice(self._entries, first, first + limit))

    def announce(self) -> None:
        """Wake the readers. Not done for each event, because those come on the virtual loop."""
        for news, seen in self._readers.items():
            if seen < self.last_id or self._closed:
                news.set()

    async def pages(self, after: int) -> AsyncIterator[list[Entry]]:
        """Events as they come, and an empty page after a silence, until the feed closes.

        A reader holds only its place, so one that stalls costs no memory, and misses events.
        """
        if after > self.last_id:  # An id from before the service restarted.
            after = 0
        while not self._closed:
            if page := self.after(after, PAGE):
                after = page[-1]["id"]
                yield page
                await asyncio.sleep(0)
            elif not await self._news(after):
                yield []

    def close(self) -> None:
        self._closed = True
        self.announce()

    async def _news(self, seen: int) -> bool:
        news = asyncio.Event()
        self._readers[news] = seen
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                return await news.wait()
        except TimeoutError:
            return False
        finally:
            del self._readers[news]

    def _add(self, entry: Entry) -> None:
        self.last_id = entry["id"]
        self._entries.append(entry)
        for listener in self.listeners:
            listener(entry)
