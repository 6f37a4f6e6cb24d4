"""Reading, pacing and stepping simulated time."""

import asyncio
from typing import Annotated, Self

from fastapi import APIRouter, Request
from pydantic import BaseModel, BeforeValidator, WithJsonSchema, model_validator

from kafkasim.service.answers import Json
from kafkasim.service.inputs import ObjectBody, TheService, read_model, takes
from kafkasim.service.pacer import MAX_SPEED, MIN_SPEED, read_speed
from kafkasim.spec.reading.fields import Duration, Flag, Model

router = APIRouter(tags=["clock"])

Speed = Annotated[
    float,
    BeforeValidator(read_speed),
    WithJsonSchema({"type": "number", "minimum": MIN_SPEED, "maximum": MAX_SPEED}),
]


class Clock(BaseModel):
    time: float
    speed: float
    actual_speed: float
    paused: bool


class ClockChange(Model):
    speed: Speed | None = None
    """Simulated seconds in a real second."""
    paused: Flag | None = None

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._require_any("speed", "paused")
        return self


class Advance(Model):
    by: Duration


@router.get("/clock", response_model=Clock)
async def get_clock(service: TheService) -> Json:
    """actual_speed falls below speed when the machine cannot keep up."""
    return Json(service.pacer.to_data())


@router.patch("/clock", response_model=Clock, openapi_extra=takes("ClockChange", {"speed": 10}))
async def change_clock(service: TheService, data: ObjectBody) -> Json:
    """Set the speed, pause or resume. Pausing ends any advance that is under way."""
    change = read_model(ClockChange, data, service.engine.scenario.tick)
    service.pacer.change(change.speed, change.paused)
    return Json(service.pacer.to_data())


@router.post(
    "/clock/advance",
    response_model=Clock,
    responses={409: {"description": "Cut short by a pause, a new scenario or a shutdown."}},
    openapi_extra=takes("Advance", {"by": "10s"}),
)
async def advance_clock(service: TheService, data: ObjectBody, request: Request) -> Json:
    """Answer when that time has passed. A paused clock runs at full speed, exactly that far."""
    by = read_model(Advance, data, service.engine.scenario.tick).by
    advance = asyncio.create_task(service.pacer.advance(by))
    # The body has been read, so all that can still come is the caller hanging up.
    hang_up = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((advance, hang_up), return_when=asyncio.FIRST_COMPLETED)
        if advance.done():
            advance.result()
    finally:
        advance.cancel()
        hang_up.cancel()
    return Json(service.pacer.to_data())
