"""Puts the rows in order, and adds the variables and the fault annotations."""

import itertools

from grafana_foundation_sdk.builders.dashboard import (
    AnnotationQuery,
    Dashboard,
    QueryVariable,
    Row,
    TimePicker,
)
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as model

from dashboards import cluster_rows, traffic_rows
from dashboards.panels import PROMETHEUS

ROWS = {
    "Health": cluster_rows.health,
    "Nodes": cluster_rows.nodes,
    "Leaders and replicas": cluster_rows.partitions,
    "Throughput": traffic_rows.throughput,
    "Latency": traffic_rows.latency,
    "Consumer lag": traffic_rows.lag,
    "Rebalances": traffic_rows.rebalances,
    "Delivery": traffic_rows.delivery,
    "Disk": cluster_rows.disk,
    "Simulator": cluster_rows.simulator,
}


def render() -> str:
    """The dashboard as JSON."""
    dashboard = (
        Dashboard("kafkasim")
        .uid("kafkasim")
        .description("A simulated Kafka cluster. Rates are for each simulated second.")
        .tags(["kafka"])
        .time("now-5m", "now")
        .refresh("2s")
        .timepicker(TimePicker().refresh_intervals(["1s", "2s", "5s", "30s", "1m"]))
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .with_variable(_filter("topic", "kafka_topic_partitions", "topic"))
        .with_variable(_filter("group", "kafka_consumergroup_members", "consumergroup"))
        .annotation(_faults())
    )
    ids = itertools.count(1)
    for title, panels in ROWS.items():
        dashboard.with_row(Row(title).id(next(ids)))
        for panel in panels():
            dashboard.with_panel(panel.id(next(ids)))
    built = dashboard.build()
    for variable in built.templating.list_val or []:
        # The SDK gives every variable an interval variable's fields, which Grafana's schema lacks.
        variable.auto = variable.auto_count = variable.auto_min = None
    return JSONEncoder(sort_keys=True, indent=2).encode(built) + "\n"


def _filter(name: str, metric: str, label: str) -> QueryVariable:
    return (
        QueryVariable(name)
        .label(name.capitalize())
        .datasource(PROMETHEUS)
        .query(f"label_values({metric}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        .multi(True)
        .include_all(True)
        .all_value(".*")  # So that "All" takes in what is created after the page loads.
        .current(model.VariableOption(selected=True, text=["All"], value=["$__all"]))
    )


def _faults() -> AnnotationQuery:
    return (
        AnnotationQuery()
        .name("Faults")
        .datasource(PROMETHEUS)
        .enable(True)
        .icon_color("orange")
        .expr("kafkasim_fault_active")
        .step("1s")
        .title_format("{{action}} {{target}}")
        .text_format("Fault {{id}}")
        .tag_keys("action")
    )
