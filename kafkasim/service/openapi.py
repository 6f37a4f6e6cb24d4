"""Completes the OpenAPI document with the bodies that routes read for themselves."""

from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from kafkasim.actions import AnyChange, AnyFault
from kafkasim.scenario import Scenario
from kafkasim.service.routes.clock import Advance, ClockChange

_BODIES: dict[str, Any] = {
    "AnyFault": AnyFault,
    "AnyChange": AnyChange,
    "ClockChange": ClockChange,
    "Advance": Advance,
    "ScenarioOrName": Scenario | str,
}


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema:
            return self.openapi_schema
        document = super().openapi()
        bodies, definitions = TypeAdapter.json_schemas(
            [(name, "validation", TypeAdapter(body)) for name, body in _BODIES.items()],
            ref_template="#/components/schemas/{model}",
        )
        components = document["components"]
        components["schemas"] |= {name: body for (name, _), body in bodies.items()}
        components["schemas"] |= definitions["$defs"]
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{}, {"token": []}]
        return document
