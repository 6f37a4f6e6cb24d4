"""Stands in for Grafana: asks Prometheus what it would ask, and tells what it would show."""

import colorsys
import json
import os
import subprocess
from pathlib import Path

from dashboards import JSON_PATH
from dashboards.queries import fill_in, label_values_arguments
from tests.programs import TOOLS, require

DASHBOARD = json.loads(JSON_PATH.read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
LISTS = [variable for variable in DASHBOARD["templating"]["list"] if variable["type"] == "query"]
RANGE_SECONDS = 300
LIBRARY = TOOLS.parent / "grafana" / "node_modules"

# A band is as tall as this, or the labels of two bands touch.
READABLE_PIXELS = 14


def of_type(kind):
    return [panel for panel in PANELS if panel["type"] == kind]


def band_pixels(panel, bands):
    """The height that each band of a timeline gets."""
    rows = panel["gridPos"]["h"]
    header, padding, time_axis, pager = 40, 18, 26, 37
    room = 30 * rows + 8 * (rows - 1) - header - padding - time_axis
    return (room - pager * ("perPage" in panel["options"])) / bands


def hue(colour):
    """The name of a #rrggbb colour, among those that have a meaning on the dashboard."""
    turn, saturation, value = colorsys.rgb_to_hsv(*(n / 255 for n in bytes.fromhex(colour[1:])))
    if value < 0.2:
        return "black"
    if saturation < 0.15:
        return "grey"
    limits = {"red": 15, "orange": 40, "yellow": 70, "green": 165, "other": 335}
    return next((name for name, limit in limits.items() if 360 * turn < limit), "red")


class Page:
    """The dashboard as opened at the time `at`, with a scrape each `step` seconds.

    `options` has each list's choices, `marks` the annotations' series, and `page[title]` a panel.
    `picked` chooses from the lists, which are otherwise at "All".
    """

    def __init__(self, prometheus, at, step=1, **picked):
        self._prometheus = prometheus
        self._at = at
        self._step = step
        self._variables = {"__rate_interval": f"{4 * step}s"}
        self.options = {}
        for variable in LISTS:
            self._choose(variable, picked.get(variable["name"]))
        (annotation,) = DASHBOARD["annotations"]["list"]
        self.marks = self._ask(annotation)
        self._shown = self._show()

    def __getitem__(self, title):
        return self._shown[title]

    def tile(self, title):
        (value,) = self[title]["values"]
        return value["text"], hue(value["colour"])

    def now(self, title):
        """The text at the right edge of each band or line that reaches it."""
        return {s["name"]: s["now"]["text"] for s in self[title].get("series", []) if s["now"]}

    def _choose(self, variable, value):
        selector, label = label_values_arguments(fill_in(variable["query"], self._variables))
        span = {"start": self._at - RANGE_SECONDS, "end": self._at}
        options = self._prometheus.get(f"label/{label}/values", **span, **{"match[]": selector})
        self.options[variable["name"]] = options
        everything = variable.get("allValue", f"({'|'.join(options)})")
        self._variables[variable["name"]] = value or everything

    def _ask(self, target):
        query = fill_in(target["expr"], self._variables)
        if target.get("instant"):
            return self._prometheus.get("query", query=query, time=self._at)["result"]
        end = self._at - self._at % self._step
        span = {"start": end - RANGE_SECONDS, "end": end, "step": self._step}
        return self._prometheus.get("query_range", query=query, **span)["result"]

    def _show(self):
        require(LIBRARY / ".bin" / "marked")  # One of the library's programs, so it is installed.
        to = 1000 * self._at
        given = {
            "range": {"from": to - 1000 * RANGE_SECONDS, "to": to, "step": 1000 * self._step},
            "panels": [
                {
                    "panel": p,
                    "answers": [{"target": t, "result": self._ask(t)} for t in p["targets"]],
                }
                for p in PANELS
            ],
        }
        shown = subprocess.check_output(
            [require("node"), Path(__file__).with_suffix(".cjs")],
            input=json.dumps(given),
            env=os.environ | {"NODE_PATH": str(LIBRARY)},
            text=True,
        )
        return json.loads(shown)
