"""The routes put together, and the one form that every refusal takes."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kafkasim.errors import InputError, SimulationError
from kafkasim.service import openapi
from kafkasim.service.access import Access
from kafkasim.service.answers import Json, refusal
from kafkasim.service.explainers import Explainers
from kafkasim.service.guards import Guards
from kafkasim.service.inputs import refuse_unknown_parameters
from kafkasim.service.pacer import Interrupted
from kafkasim.service.routes import (
    actions,
    clock,
    drills,
    events,
    explanations,
    imports,
    monitoring,
    records,
    run,
    zookeeper,
)
from kafkasim.service.service import Service
from kafkasim.service.view import files, replay
from kafkasim.service.view import routes as view_routes
from kafkasim.service.view.rewind import Rewinder
from kafkasim.service.view.traffic import Traffic

_EXPLAINED = (
    InputError,
    SimulationError,
    Interrupted,
    HTTPException,
    RequestValidationError,
    ClientDisconnect,
)


class Refusal(BaseModel):
    detail: str


def create_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="kafkasim",
        version=version("kafkasim"),
        summary="Watch and break a simulated Apache Kafka cluster. Times are simulated seconds.",
        openapi_url=None,  # Which also drops FastAPI's two pages, whose scripts are on a CDN.
        default_response_class=Json,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.explainers = explainers = Explainers()
    service.on_stop.append(explainers.stop)
    app.state.drillers = drillers = Explainers("scorecard")
    service.on_stop.append(drillers.stop)
    app.state.traffic = traffic = Traffic()
    service.on_replace.append(lambda engine: traffic.stop())
    app.state.rewinder = Rewinder(service, traffic)
    for module in (
        actions,
        run,
        clock,
        events,
        records,
        zookeeper,
        explanations,
        drills,
        imports,
        view_routes,
        replay,
    ):
        app.include_router(
            module.router,
            prefix="/api",
            dependencies=[Depends(refuse_unknown_parameters)],
            responses={"4XX": {"model": Refusal, "description": "Refused; nothing has changed."}},
        )
    for module in (monitoring, openapi, files):
        app.include_router(module.router)
    for kind in _EXPLAINED:
        app.add_exception_handler(kind, _explain)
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
        case Interrupted():
            return refusal(409, f"the request was cut short: {error}")
        case SimulationError():
            return refusal(500, str(error))
        case _:
            return refusal(400, str(error))
