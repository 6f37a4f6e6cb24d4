"""The forms that an answer takes."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterable, Mapping

from fastapi import Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from kafkasim.engine import Engine
from kafkasim.errors import escape
from kafkasim.service.long_work import in_turns
from kafkasim.service.service import Service

BYTES_IN_A_WRITE = 256 * 1024


def to_json(content: object) -> bytes:
    """ASCII, so it is safe on a terminal."""
    return json.dumps(content, separators=(",", ":")).encode()


class Json(JSONResponse):
    """Returned directly, it skips FastAPI's slow encoder."""

    def render(self, content: object) -> bytes:
        return to_json(content) + b"\n"


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"detail": escape(detail)}, status, headers)


async def snapshot(
    service: Service, request: Request, write: Callable[[Engine], Iterable[bytes]], media_type: str
) -> Response:
    """An answer that grows with the cluster, written in pieces at one simulated time."""
    async with service.pacer.standing_still():
        # Or a scraper that keeps timing out would queue work without end.
        if await request.is_disconnected():
            raise ClientDisconnect
        pieces = await in_turns(write(service.engine))
    size = sum(map(len, pieces))
    if size <= BYTES_IN_A_WRITE:
        return Response(b"".join(pieces), media_type=media_type)
    return StreamingResponse(_writes(pieces), 200, {"Content-Length": str(size)}, media_type)


async def _writes(pieces: list[bytes]) -> AsyncIterator[bytes]:
    waiting = bytearray()
    for piece in pieces:
        waiting += piece
        if len(waiting) >= BYTES_IN_A_WRITE:
            yield bytes(waiting)
            waiting.clear()
            await asyncio.sleep(0)
    yield bytes(waiting)
