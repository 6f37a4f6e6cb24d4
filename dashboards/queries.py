"""Lists the dashboard's queries in a form that Prometheus can run."""

import json
import re
from typing import NamedTuple

from dashboards import JSON_PATH


class Query(NamedTuple):
    title: str  # Of the panel, annotation or variable.
    expr: str


def dashboard_queries(rate_interval: str = "4s") -> list[Query]:
    """Every query in the committed JSON, with each variable set to "All".

    4s is the window that Grafana picks for a short time range and a scrape each second.
    """
    dashboard = json.loads(JSON_PATH.read_text(encoding="utf-8"))
    variables = dashboard["templating"]["list"]
    values = {v["name"]: v["allValue"] for v in variables} | {"__rate_interval": rate_interval}
    queries = [
        *(Query(p["title"], t["expr"]) for p in dashboard["panels"] for t in p.get("targets", [])),
        *(Query(a["name"], a["expr"]) for a in dashboard["annotations"]["list"]),
        *(Query(v["label"], _as_promql(v["query"])) for v in variables),
    ]
    return [Query(q.title, re.sub(r"\$(\w+)", lambda m: values[m[1]], q.expr)) for q in queries]


def _as_promql(label_values: str) -> str:
    # label_values() is Grafana's, not Prometheus's. The filter makes a wrong label give nothing.
    metric, label = label_values.removeprefix("label_values(").removesuffix(")").split(", ")
    return f'{metric}{{{label}!=""}}'
