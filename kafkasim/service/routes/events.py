"""Events, paged or streamed."""

import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query
from fastapi.responses import StreamingResponse

from kafkasim.observe.journal import EVENTS_KEPT
from kafkasim.service.answers import Json
from kafkasim.service.feed import Feed
from kafkasim.service.inputs import TheService

router = APIRouter(tags=["events"])

After = Annotated[int, Query(ge=0, description="The id of the last event that you have.")]


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/events")
async def list_events(
    service: TheService,
    after: After = 0,
    limit: Annotated[int, Query(ge=1, le=EVENTS_KEPT)] = 1000,
) -> Json:
    """Events, oldest first. A gap in the ids means that older ones have been dropped."""
    return Json(service.feed.after(after, limit))


@router.get("/stream", response_class=EventStream)
async def stream_events(
    service: TheService,
    after: After = 0,
    last_event_id: Annotated[int | None, Header(ge=0, description="Overrides after.")] = None,
) -> EventStream:
    """The same events, and then new ones as they happen, as server-sent events."""
    start = after if last_event_id is None else last_event_id
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return EventStream(_frames(service.feed, start), headers=headers)


async def _frames(feed: Feed, after: int) -> AsyncIterator[str]:
    yield "retry: 1000\n\n"
    async for page in feed.pages(after):
        frames = "".join(f"id: {entry['id']}\ndata: {json.dumps(entry)}\n\n" for entry in page)
        yield frames or ": keep-alive\n\n"
