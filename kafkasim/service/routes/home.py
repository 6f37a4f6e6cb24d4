"""The front page."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

router = APIRouter()

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>kafkasim</title>
<h1>kafkasim</h1>
<p>A simulated Apache Kafka cluster is running here.</p>
<ul>
<li><a href="api/state">State</a>
<li><a href="api/events">Events</a>
<li><a href="api/faults">Faults in force</a>
<li><a href="api/clock">Clock</a>
<li><a href="api/scenario">The run so far, as a scenario</a>
<li><a href="metrics">Metrics</a>
<li><a href="openapi.json">OpenAPI document</a>
</ul>
</html>
"""


@router.get("/", response_class=HTMLResponse, include_in_schema=False)
async def home() -> HTMLResponse:
    return HTMLResponse(_PAGE)
