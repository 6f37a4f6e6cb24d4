"""The routes put together, and the one form that every refusal takes."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kafkasim.errors import InputError, SimulationError
from kafkasim.service.guards import Access, Guards
from kafkasim.service.openapi import DocumentedApp
from kafkasim.service.routes import (
    actions,
    clock,
    events,
    home,
    monitoring,
    picture,
    records,
    run,
    scenarios,
    zookeeper,
)
from kafkasim.service.service import Service
from kafkasim.service.traffic import Traffic
from kafkasim.service.web import Json, refusal, refuse_unknown_parameters


class Refusal(BaseModel):
    detail: str


def create_app(service: Service, access: Access) -> FastAPI:
    app = DocumentedApp(
        title="kafkasim",
        version=version("kafkasim"),
        summary="Watch and break a simulated Apache Kafka cluster. Times are simulated seconds.",
        docs_url=None,  # Both pages load scripts from a CDN.
        redoc_url=None,
        default_response_class=Json,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.traffic = Traffic()
    for module in (actions, run, scenarios, clock, events, records, picture, zookeeper):
        app.include_router(
            module.router,
            prefix="/api",
            dependencies=[Depends(refuse_unknown_parameters)],
            responses={"4XX": {"model": Refusal, "description": "Refused; nothing has changed."}},
        )
    app.include_router(monitoring.router)
    app.include_router(home.router)
    for kind in (InputError, SimulationError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(ClientDisconnect, _explain)
    app.add_middleware(Guards, access=access)
    return app


async def _explain(request: Request, error: Exception) -> Json:
    match error:
        case HTTPException(detail="Not Found" | "Method Not Allowed"):
            route = f"{request.method} {request.scope['path'][:200]}"
            detail = f"there is no route {route}; /openapi.json lists them"
            return refusal(error.status_code, detail, error.headers)
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            cause = first["msg"].replace("Input should", "must").partition(", unable")[0]
            return refusal(400, f"{first['loc'][-1]}: {cause}, not {str(first['input'])[:80]!r}")
        case SimulationError():
            return refusal(500, str(error))
        case _:
            return refusal(400, str(error))
