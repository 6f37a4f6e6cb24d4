import json
from collections import Counter

from dashboards import JSON_PATH
from dashboards.dashboard import render
from dashboards.queries import Query, dashboard_queries

PANELS = json.loads(JSON_PATH.read_text())["panels"]


def test_the_committed_json_is_what_the_generator_makes():
    current = JSON_PATH.read_text() == render()  # Not in the assert: the diff is huge.
    assert current, "Run `make dashboard`."


def test_panels_tile_the_grid_with_no_gap_or_overlap():
    cells = Counter(
        (x, y)
        for box in (panel["gridPos"] for panel in PANELS)
        for x in range(box["x"], box["x"] + box["w"])
        for y in range(box["y"], box["y"] + box["h"])
    )
    bottom = max(y for _, y in cells)
    assert cells == {(x, y): 1 for x in range(24) for y in range(bottom + 1)}


def test_queries_are_listed_with_their_variables_filled_in():
    queries = dashboard_queries(rate_interval="9s")
    assert Query("Leader", 'kafka_topic_partition_leader{topic=~".*"}') in queries
    assert Query("Faults", "kafkasim_fault_active") in queries
    assert Query("Topic", 'kafka_topic_partitions{topic!=""}') in queries
    assert "rate(kafkasim_bus_bytes_total[9s])" in dict(queries)["Bus bytes"]
    variables = 2
    assert len(queries) == JSON_PATH.read_text().count('"expr"') + variables
