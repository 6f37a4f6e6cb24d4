"""Two ways to do long work without keeping other requests waiting."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from kafkasim.spec.reading.fields import Model

T = TypeVar("T")
TURN = 0.001  # Real seconds.


async def in_turns(pieces: Iterable[T]) -> list[T]:
    """For work that reads the run. The loop gets a turn between pieces."""
    made = []
    turn_ends = time.monotonic() + TURN
    for piece in pieces:
        made.append(piece)
        if time.monotonic() >= turn_ends:
            await asyncio.sleep(0)
            turn_ends = time.monotonic() + TURN
    return made


async def in_thread(work: Callable[[], T]) -> T:
    """For work that never touches the current run."""
    # pydantic builds a model on first use, which two threads must not do at once.
    await in_turns(model.model_rebuild() for model in _family(Model))
    return await asyncio.to_thread(work)


def _family(model: type[Model]) -> Iterator[type[Model]]:
    yield model
    for child in model.__subclasses__():
        yield from _family(child)
