"""Lists the dashboard's queries in a form that Prometheus can run."""

import json
import re
from typing import NamedTuple

from dashboards import JSON_PATH


class Query(NamedTuple):
    title: str  # Of the panel, annotation or variable.
    expr: str


def dashboard_queries(rate_interval: str = "4s") -> list[Query]:
    """Every query in the committed JSON, with each list set to take in everything.

    4s is the window that Grafana picks for a short time range and a scrape each second.
    """
    dashboard = json.loads(JSON_PATH.read_text(encoding="utf-8"))
    lists = [v for v in dashboard["templating"]["list"] if v["type"] == "query"]
    values = {v["name"]: ".*" for v in lists} | {"__rate_interval": rate_interval}
    queries = [
        *(Query(p["title"], t["expr"]) for p in dashboard["panels"] for t in p.get("targets", [])),
        *(Query(a["name"], a["expr"]) for a in dashboard["annotations"]["list"]),
        *(Query(v["label"], _as_promql(v["query"])) for v in lists),
    ]
    return [Query(q.title, fill_in(q.expr, values)) for q in queries]


def fill_in(expr: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$(\w+)", lambda name: variables[name[1]], expr)


def label_values_arguments(query: str) -> tuple[str, str]:
    """The selector and the label of label_values(), which is Grafana's and not Prometheus's."""
    selector, label = query.removeprefix("label_values(").removesuffix(")").rsplit(", ", 1)
    return selector, label


def _as_promql(label_values: str) -> str:
    # The filter makes a wrong label give nothing.
    selector, label = label_values_arguments(label_values)
    return f'{selector.removesuffix("}")},{label}!=""}}'
