"""Reading a request, and finding what it names."""

from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request

from kafkasim.errors import InputError, suggestion
from kafkasim.observe.recorder import Recorder
from kafkasim.service.service import Service
from kafkasim.spec.bundled import bundled_text
from kafkasim.spec.limits import MAX_INPUT_BYTES
from kafkasim.spec.loader import parse_document
from kafkasim.spec.reading.document import TOO_LARGE
from kafkasim.spec.reading.fields import Model
from kafkasim.spec.reading.problems import FieldError, within
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import partition_name

BODY = "request body"
LONGEST_NAME = 200
M = TypeVar("M", bound=Model)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _body(request: Request) -> bytes:
    """Whatever its content type, since curl's default one is wrong for JSON."""
    too_large = HTTPException(413, f"{BODY}: {TOO_LARGE}")
    if int(request.headers.get("content-length", 0)) > MAX_INPUT_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_INPUT_BYTES:
            raise too_large
    return bytes(body)


TheService = Annotated[Service, Depends(_service)]
RawBody = Annotated[bytes, Depends(_body)]


async def _object(body: RawBody) -> dict[str, Any]:
    data = parse_document(body, BODY)
    if not isinstance(data, dict):
        raise InputError(f'{BODY}: must be a JSON object, as in {{"field": "value"}}')
    return data


ObjectBody = Annotated[dict[str, Any], Depends(_object)]


def scenario_text(body: bytes) -> tuple[bytes, str]:
    """The scenario that a body holds or names, and what messages call it."""
    if len(body) <= LONGEST_NAME and isinstance(name := parse_document(body, BODY), str):
        return bundled_text(name).encode(), name
    return body, BODY


def read_model(model: type[M], data: dict[str, Any], tick: int) -> M:
    try:
        with within():
            return model.read(data, tick)
    except FieldError as error:
        raise InputError(str(error)) from None


async def refuse_unknown_parameters(request: Request) -> None:
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            hint = suggestion(name, known) or f"; this route takes {', '.join(known) or 'none'}"
            raise InputError(f"{name[:100]}: unknown query parameter{hint}")
        if len(request.query_params.getlist(name)) > 1:
            raise InputError(f"{name}: is given more than once")


def check_topic(recorder: Recorder, topic: str) -> None:
    topics = recorder.image.metadata.topics
    if topic not in topics:
        raise HTTPException(404, f"there is no topic {topic[:300]}{suggestion(topic, topics)}")


def partition_state(recorder: Recorder, topic: str, number: int) -> PartitionRecord:
    check_topic(recorder, topic)
    name, states = partition_name(topic, number), recorder.image.metadata.partitions
    if name not in states:
        raise HTTPException(404, f"there is no partition {name[:300]}")
    return states[name]


def takes(schema: str, example: object, *other_types: str) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its own body. openapi.py has the schemas."""
    content = {"schema": {"$ref": f"#/components/schemas/{schema}"}, "example": example}
    types = dict.fromkeys(("application/json", *other_types), content)
    return {"requestBody": {"required": True, "content": types}}
