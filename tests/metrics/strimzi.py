"""Counts the queries of Grafana dashboards that have data, through the stack's Prometheus.

    python -m tests.metrics.strimzi strimzi-kafka.json strimzi-kraft.json ...

It fails if a query that names only metrics which the simulator has comes back empty.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kafkasim.alerts.expressions import Expression
from tests.serving import serving, wait_until
from tests.stack.compose import resolve, running_prometheus


class Result(NamedTuple):
    panel: str
    has_data: bool
    missing: list[str]


@contextmanager
def scraping_the_demo(folder):
    """Gives a Prometheus that has scraped every target often enough for a rate."""
    services = resolve(PROMETHEUS_CONFIG="per-node.yaml")
    with (
        serving("demo", "--labels=strimzi", "--set=cluster.controllers=3") as service,
        running_prometheus(services["prometheus"], folder, f"127.0.0.1:{service.port}") as server,
    ):
        targets = len(service.get("/metrics/targets")) + 1
        wait_until(lambda: server.values(f"count(sum_over_time(up[1m]) > 2) == {targets}"))
        wait_until(lambda: server.values("count_over_time(kafka_consumergroup_lag[1m]) > 2"))
        yield server


def fill_in(text, variables):
    return re.sub(r"\$(\w+)", lambda found: variables[found[1]], text)


def variables_of(dashboard, prometheus):
    """As they are when it is first opened: All where that is offered, or else the first value."""
    chosen = {}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] != "query":
            continue
        kind, expr = re.fullmatch(r"(\w+)\((.*)\)", fill_in(variable["query"], chosen)).groups()
        expr, label = expr.rsplit(",", 1) if kind == "label_values" else (expr, "")
        found = [one["metric"] for one in prometheus.get("query", query=expr)["result"]]
        if label:
            values = [one[label.strip()] for one in found]
        else:
            pattern = fill_in(variable["regex"], chosen).strip("/")
            texts = (",".join(f'{name}="{value}"' for name, value in s.items()) for s in found)
            values = [match[1] for text in texts if (match := re.search(pattern, text))]
        assert values, f"The variable {variable['name']} has no values."
        every = variable.get("allValue") or f"({'|'.join(sorted(set(values)))})"
        chosen[variable["name"]] = every if variable.get("includeAll") else min(values)
    return chosen


def results(dashboard, prometheus):
    variables = variables_of(dashboard, prometheus)
    known = set(prometheus.get("label/__name__/values"))
    panels = list(dashboard["panels"])
    for panel in panels:
        panels += panel.get("panels", [])
        for target in panel.get("targets", []):
            if expr := fill_in(target.get("expr", ""), variables):
                answer = prometheus.get("query", query=expr)["result"]
                named = {selector.metric for selector in Expression(expr).selectors}
                has_data = any(one["value"][1] != "NaN" for one in answer)
                yield Result(panel["title"], has_data, sorted(named - known))


def main(paths):
    unexplained = []
    with tempfile.TemporaryDirectory() as folder, scraping_the_demo(Path(folder)) as prometheus:
        for path in map(Path, paths):
            found = list(results(json.loads(path.read_bytes()), prometheus))
            print(
                f"{path.name}: {sum(r.has_data for r in found)} of {len(found)} queries have data"
            )
            for metric, count in Counter(m for result in found for m in result.missing).items():
                print(f"  {count} without {metric}")
            unexplained += [r.panel for r in found if not r.has_data and not r.missing]
    if unexplained:
        sys.exit(f"No data, though the metrics exist: {', '.join(unexplained)}")


if __name__ == "__main__":
    main(sys.argv[1:])
