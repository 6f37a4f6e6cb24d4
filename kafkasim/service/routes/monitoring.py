"""For Prometheus and for health checks. None of these needs the token."""

from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse

from kafkasim import metrics
from kafkasim.engine import Engine
from kafkasim.errors import suggestion
from kafkasim.metrics.families import Text
from kafkasim.metrics.labels import Labels
from kafkasim.service.answers import Json, snapshot
from kafkasim.service.inputs import TheService

router = APIRouter(tags=["monitoring"])

_TEXT = "text/plain; version=0.0.4"


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(service: TheService, request: Request) -> Response:
    """All metrics, in Prometheus's text format."""
    write = partial(metrics.render, clock=service.pacer, labels=Labels(service.labels))
    return await snapshot(service, request, write, _TEXT)


@router.get("/metrics/cluster", response_class=PlainTextResponse)
async def get_cluster_metrics(service: TheService, request: Request) -> Response:
    """The metrics that no node's own target has."""
    write = partial(metrics.render_cluster, clock=service.pacer, labels=Labels(service.labels))
    return await snapshot(service, request, write, _TEXT)


@router.get("/metrics/nodes/{node}", response_class=PlainTextResponse)
async def get_node_metrics(service: TheService, request: Request, node: str) -> Response:
    """One server's metrics, or 503 while it is down or frozen."""

    def write(engine: Engine) -> Text:
        cluster = engine.snapshot()
        if node not in (servers := metrics.node_targets(cluster, Labels(service.labels))):
            raise HTTPException(404, f"there is no server {node[:100]}{suggestion(node, servers)}")
        if not metrics.answers_scrapes(cluster, node):
            raise HTTPException(503, f"{node} is {'frozen' if cluster.nodes[node].up else 'down'}")
        return metrics.render_node(engine, node)

    return await snapshot(service, request, write, _TEXT)


@router.get("/metrics/targets")
async def get_targets(service: TheService, request: Request) -> Json:
    """A target for each server, for Prometheus's HTTP service discovery."""
    targets = metrics.node_targets(service.engine.snapshot(), Labels(service.labels))
    return Json(
        [
            {
                "targets": [request.url.netloc],  # However Prometheus got here, it can again.
                "labels": {"__metrics_path__": f"/metrics/nodes/{node}", **labels},
            }
            for node, labels in targets.items()
        ]
    )


@router.get("/healthz")
async def get_health() -> Json:
    """The service is up, whatever state the simulated cluster is in."""
    return Json({"status": "ok"})
