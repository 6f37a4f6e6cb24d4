"""For Prometheus and for health checks. Neither needs the token."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from kafkasim.metrics import render
from kafkasim.service.web import Json, TheService

router = APIRouter(tags=["monitoring"])


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(service: TheService) -> PlainTextResponse:
    """Metrics in Prometheus's text format."""
    text = render(service.engine, service.pacer)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


@router.get("/healthz")
async def get_health() -> Json:
    """The service is up, whatever state the simulated cluster is in."""
    return Json({"status": "ok"})
