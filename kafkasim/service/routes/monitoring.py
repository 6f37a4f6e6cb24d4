"""For Prometheus and for health checks. Neither needs the token."""

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from kafkasim.metrics import render
from kafkasim.service.answers import Json, snapshot
from kafkasim.service.inputs import TheService

router = APIRouter(tags=["monitoring"])


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(service: TheService, request: Request) -> Response:
    """Metrics in Prometheus's text format."""
    write = partial(render, clock=service.pacer)
    return await snapshot(service, request, write, "text/plain; version=0.0.4")


@router.get("/healthz")
async def get_health() -> Json:
    """The service is up, whatever state the simulated cluster is in."""
    return Json({"status": "ok"})
