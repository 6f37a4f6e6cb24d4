"""Rules that hold for every panel's JSON. test_live.py has those that need Prometheus's answers."""

import re
from collections import Counter

import pytest

from dashboards import JSON_PATH
from dashboards.dashboard import render
from dashboards.queries import Query, dashboard_queries
from tests.stack.grafana import DASHBOARD, LISTS, PANELS, READABLE_PIXELS, band_pixels, hue, of_type

VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}
ANNOTATIONS = DASHBOARD["annotations"]["list"]
QUERIES = [target for panel in PANELS for target in panel["targets"]] + ANNOTATIONS


def breaking(rule, panels):
    assert panels
    return [panel["title"] for panel in panels if not rule(panel)]


def defaults(panel):
    return panel["fieldConfig"]["defaults"]


def test_the_committed_json_is_what_the_generator_makes():
    current = JSON_PATH.read_text() == render()  # Not in the assert: the diff is huge.
    assert current, "Run `make dashboard`."


def test_panels_tile_the_grid_with_no_gap_or_overlap():
    cells = Counter(
        (x, y)
        for box in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for x in range(box["x"], box["x"] + box["w"])
        for y in range(box["y"], box["y"] + box["h"])
    )
    bottom = max(y for _, y in cells)
    assert cells == {(x, y): 1 for x in range(24) for y in range(bottom + 1)}


def test_queries_are_listed_with_their_variables_filled_in():
    queries = dashboard_queries(rate_interval="9s")
    assert Query("Violations", 'max(kafkasim_violations_total{job=~".*"})') in queries
    assert Query("Topic", 'kafka_topic_partitions{job=~".*",topic!=""}') in queries
    assert 'rate(kafkasim_bus_bytes_total{job=~".*"}[9s])' in dict(queries)["Bus bytes"]
    assert len(queries) == JSON_PATH.read_text().count('"expr"') + len(LISTS)


def test_every_panel_has_its_own_title_and_a_description():
    assert len({panel["title"] for panel in PANELS}) == len(PANELS)
    assert breaking(lambda panel: panel["description"].endswith("."), PANELS) == []


def test_everything_reads_the_data_source_that_the_viewer_picks():
    source = VARIABLES["datasource"]
    assert (source["type"], source["query"]) == ("datasource", "prometheus")
    assert source["current"]["value"] == source["current"]["text"] == "default"
    users = [*PANELS, *ANNOTATIONS, *LISTS]
    assert {user["datasource"]["uid"] for user in users} == {"${datasource}"}
    assert JSON_PATH.read_text().count('"datasource": {') == len(users)


def test_the_refresh_suits_any_servers_minimum():
    assert DASHBOARD["refresh"] == "auto"


def test_every_variable_is_used_and_every_use_is_of_a_variable():
    used = set(re.findall(r"\$\{?(\w+)", JSON_PATH.read_text()))
    assert used == {*VARIABLES, "__all", "__rate_interval"}


def test_nothing_has_a_window_or_step_of_its_own_that_a_longer_scrape_interval_would_miss():
    windows = {window for query in QUERIES for window in re.findall(r"\[.*?\]", query["expr"])}
    assert windows == {"[$__rate_interval]"}
    assert not any({"interval", "step"} & set(part) for part in [*PANELS, *QUERIES])


def test_every_metric_is_read_from_the_simulators_jobs_and_once_for_each_series():
    read = r'max( by \([\w, ]+\) )?\((rate\()?kafka\w+\{job=~"\$job"'
    assert [q["expr"] for q in QUERIES if "kafka" in re.sub(read, "", q["expr"])] == []


def test_every_link_opens_the_web_view_in_a_new_tab():
    links = DASHBOARD["links"] + [link for panel in PANELS for link in panel.get("links", [])]
    assert DASHBOARD["links"]
    assert {(link["url"], link["targetBlank"]) for link in links} == {("${web:raw}", True)}


def test_every_tile_shows_the_present_and_is_grey_with_no_data():
    def grey_with_no_data(panel):
        mappings = [m["options"] for m in defaults(panel)["mappings"] if m["type"] == "special"]
        looks = [(m["match"], m["result"]["text"], hue(m["result"]["color"])) for m in mappings]
        return looks == [("null+nan", "no data", "grey")] and "noValue" not in defaults(panel)

    assert breaking(grey_with_no_data, of_type("stat")) == []
    assert breaking(lambda p: [t["instant"] for t in p["targets"]] == [True], of_type("stat")) == []


@pytest.mark.parametrize(("active", "colour"), [(0, "red"), (1, "green"), (2, "red"), (3, "red")])
def test_only_one_active_controller_is_green(active, colour):
    (panel,) = [panel for panel in PANELS if panel["title"] == "Active controllers"]
    reached = [s for s in defaults(panel)["thresholds"]["steps"] if (s["value"] or 0) <= active]
    assert reached[-1]["color"] == colour


def test_only_tall_timelines_of_partitions_have_a_pager_and_a_full_page_is_readable():
    def has_room(panel):
        page = panel["options"].get("perPage")
        return page is None or (
            "{{partition}}" in panel["targets"][0]["legendFormat"]
            and panel["gridPos"]["h"] >= 9
            and band_pixels(panel, page) >= READABLE_PIXELS
        )

    assert breaking(has_room, of_type("state-timeline")) == []


def test_every_timeline_has_words_for_an_empty_answer_and_lets_them_show():
    def explains(panel):
        drops_empty_frames = [t["id"] for t in panel["transformations"]] == ["filterFieldsByName"]
        return drops_empty_frames and "data from the simulator" in defaults(panel)["noValue"]

    assert breaking(explains, of_type("state-timeline")) == []


def test_every_timeline_is_coloured_by_its_states_and_names_a_value_that_it_does_not_know():
    def by_states(panel):
        # With colours by thresholds, Grafana would show their ranges in place of the states' names.
        look = defaults(panel)
        colours = [state["color"] for m in look["mappings"] for state in m["options"].values()]
        return (
            look["color"]["mode"] == "fixed"
            and look["unit"].startswith(("prefix:", "suffix:"))
            and "transparent" not in colours
        )

    assert breaking(by_states, of_type("state-timeline")) == []


def test_every_graph_has_a_scale_for_zeros_and_shows_a_lone_value():
    def drawn(panel):
        look = defaults(panel)
        return look["custom"].get("axisSoftMax") and look["custom"]["showPoints"] == "auto"

    assert breaking(drawn, of_type("timeseries")) == []
