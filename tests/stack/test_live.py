"""The real service beside a real Prometheus, and what Grafana would make of its answers.

One run goes through each moment below. The rules are then applied to every panel at each of them.
"""

import re
import time
from types import SimpleNamespace

import pytest

from tests.serving import serving, wait_until
from tests.stack.compose import resolve, running_prometheus
from tests.stack.grafana import PANELS, READABLE_PIXELS, Page, band_pixels, hue, of_type

pytestmark = pytest.mark.slow

STACKS = {
    "as shipped": {},
    "as on Strimzi": {
        "KAFKASIM_LABELS": "strimzi",
        "PROMETHEUS_CONFIG": "per-node.yaml",
        "KAFKASIM_SCRAPE_INTERVAL": "2s",
    },
}
RUNNING = ["healthy", "fault", "outage", "healed"]
MOMENTS = ["unscraped", *RUNNING, "paused", "bare", "down"]

UNDER_REPLICATED = "sum(kafka_topic_partition_under_replicated_partition)"
NO_CLIENTS_OR_TOPICS = {"name": "bare", "cluster": {"brokers": [{"id": 1001}], "controllers": 1}}


def play(service, prometheus, step):
    """Breaks the demo and mends it. Yields the name of each moment while it lasts."""

    def until(expr):
        wait_until(lambda: prometheus.values(expr))

    def firing(alert):
        return f'ALERTS{{alertname="{alert}",alertstate="firing"}}'

    def scraped(times):
        later = time.time() + times * step
        until(f'timestamp(up{{job="kafkasim"}}) > {later}')

    def crash(target):
        service.post("/api/faults", action="crash", target=target)

    until('count(kafka_consumergroup_lag{consumergroup="analytics"} >= 0) == 6')
    until("count(kafka_server_replicamanager_leadercount) == 4")
    scraped(4)
    yield "healthy"

    crash("broker-1")
    until(f"{firing('KafkaUnderReplicatedPartitions')} and on() {firing('KafkaBrokerDown')}")
    scraped(1)
    yield "fault"

    crash("broker-2")
    crash("broker-3")
    until(firing("KafkaOfflinePartitions"))
    until(
        "count(kafkasim_broker_fenced == 1) == 3 and sum(kafka_cluster_partition_underminisr) > 0"
    )
    scraped(1)
    yield "outage"

    service.http.delete("/api/faults").raise_for_status()
    until(f"{UNDER_REPLICATED} == 0 unless on() {firing('KafkaUnderReplicatedPartitions')}")
    until("count(kafka_server_replicamanager_leadercount) == 4")
    scraped(2)
    yield "healed"

    service.http.patch("/api/clock", json={"paused": True}).raise_for_status()
    scraped(5)
    yield "paused"

    service.http.put("/api/scenario", json=NO_CLIENTS_OR_TOPICS).raise_for_status()
    service.http.patch("/api/clock", json={"paused": False}).raise_for_status()
    until('kafka_server_replicamanager_leadercount{node="broker-1001"}')
    until("kafka_controller_kafkacontroller_activecontrollercount == 1")
    scraped(5)
    yield "bare"

    service.stop()
    until(firing("KafkasimDown"))
    scraped(5)
    yield "down"


# Each stack takes minutes to play, so its tests stay with one worker.
@pytest.fixture(
    scope="module", params=[pytest.param(s, marks=pytest.mark.xdist_group(s)) for s in STACKS]
)
def run(request, tmp_path_factory):
    services = resolve(**STACKS[request.param])
    folder = tmp_path_factory.mktemp("prometheus")
    interval = services["prometheus"]["environment"]["KAFKASIM_SCRAPE_INTERVAL"]
    step = int(interval.removesuffix("s"))
    environment = {k: v for k, v in services["kafkasim"]["environment"].items() if v is not None}
    times = {"unscraped": time.time()}
    with (
        serving("--speed=3", env=environment) as service,
        running_prometheus(services["prometheus"], folder, f"127.0.0.1:{service.port}") as source,
    ):
        times |= {moment: time.time() for moment in play(service, source, step)}
        pages = {moment: Page(source, at, step) for moment, at in times.items()}
        one_topic = Page(source, times["fault"], step, topic="payments", group="billing")
        down = source.get("query", query="up == 0", time=times["fault"])["result"]
    targets_down = [target["metric"]["instance"] for target in down]
    return SimpleNamespace(
        settings=STACKS[request.param],
        pages=pages,
        one_topic=one_topic,
        targets_down=targets_down,
        **pages,
    )


def all_series(page, kind):
    return [(p["title"], s) for p in of_type(kind) for s in page[p["title"]].get("series", [])]


def tiles(page):
    return {panel["title"]: page.tile(panel["title"]) for panel in of_type("stat")}


def alarming(page):
    return {title for title, (_, colour) in tiles(page).items() if colour not in ("green", "grey")}


@pytest.mark.parametrize("moment", RUNNING)
def test_every_panel_has_something_to_show_while_the_demo_runs(run, moment):
    page = run.pages[moment]
    assert [p["title"] for p in PANELS if "message" in page[p["title"]]] == []
    assert [title for title, (text, _) in tiles(page).items() if text == "no data"] == []


def test_every_band_and_line_of_a_healthy_cluster_reaches_the_present(run):
    drawn = all_series(run.healthy, "state-timeline") + all_series(run.healthy, "timeseries")
    assert [(title, s["name"]) for title, s in drawn if not s["now"]] == []


def test_a_healthy_cluster_looks_it(run):
    page = run.healthy
    assert alarming(page) - {"Alerts firing"} == set()  # A busy machine sets off KafkasimTooSlow.
    assert page.tile("Simulator") == ("running", "green")
    assert page.tile("Active controllers") == ("1", "green")
    assert page.now("Faults") == {"any fault": "no faults"}
    assert page["Alerts"]["series"][0]["states"][0]["text"] == "no alerts"
    assert set(page.now("Brokers and controllers").values()) == {"up"}
    assert page.marks == []


def test_rates_are_the_scenarios_whatever_the_speed_and_the_targets(run):
    def last(title):
        return {line["name"]: line["values"][-1] for line in run.healthy[title]["series"]}

    # The till sends 4 records of 200 bytes a second, evenly.
    assert last("Records produced")["till sent"] == pytest.approx(4, rel=0.25)
    assert last("Bytes in and out")["payments in"] == pytest.approx(1000, rel=0.4)
    assert sum(last("Leaders on each broker").values()) == 8


def test_a_crashed_broker_shows_from_top_to_bottom(run):
    page = run.fault
    assert page.tile("Brokers down") == ("1", "red")
    assert page.tile("Faults in force") == ("1", "orange")
    assert {"Under-replicated", "Alerts firing"} <= alarming(page)
    assert page.now("Brokers and controllers")["broker-1"] == "down, fenced"
    assert page.now("Faults") == {"any fault": "in force", "crash broker-1": "in force"}
    assert page.now("Alerts")["KafkaBrokerDown"] == "firing"
    assert "broker-1" in run.healthy.now("Leader").values()
    assert "broker-1" not in page.now("Leader").values()
    assert "1 out" in page.now("ISR").values()
    (mark,) = page.marks
    assert mark["metric"] == {"id": "1", "action": "crash", "target": "broker-1"}


def test_a_crashed_brokers_target_is_down_if_it_has_one(run):
    per_node = "PROMETHEUS_CONFIG" in run.settings
    assert run.targets_down == (["broker-1"] if per_node else [])
    assert run.healthy.options["job"] == (["kafkasim", "nodes"] if per_node else ["kafkasim"])


def test_partitions_with_no_leader_are_counted_and_named(run):
    page = run.outage
    leaders = page.now("Leader")
    offline = list(leaders.values()).count("no leader")
    assert len(leaders) == 8
    assert offline > 0
    assert page.tile("Offline partitions") == (str(offline), "red")
    assert page.now("Partitions at risk")["offline"] == str(offline)
    assert page.tile("Under min ISR")[1] == "red"


def test_harm_to_clients_shows_while_it_lasts_and_its_total_stays(run):
    def seconds(page, title):
        return {line["name"]: line["values"][-1] for line in page[title]["series"]}

    assert set(run.healthy.now("Writable").values()) == {"writable"}
    assert set(seconds(run.healthy, "Time under-replicated").values()) == {0}

    writable = run.outage.now("Writable")
    unwritable = {name for name, state in writable.items() if state == "unwritable"}
    offline = {name for name, leader in run.outage.now("Leader").items() if leader == "no leader"}
    assert offline < unwritable  # One live broker is too few for the orders that it leads.
    assert run.outage.tile("Unwritable partitions") == (str(len(unwritable)), "red")

    assert run.healed.tile("Unwritable partitions") == ("0", "green")
    for title in ("Time unwritable", "Time under min ISR", "Time under-replicated"):
        assert seconds(run.healed, title)["orders"] > 0
    for title, name in [("Group pauses", "billing longest"), ("Peak lag", "billing")]:
        assert seconds(run.healed, title)[name] >= seconds(run.healthy, title)[name]
        assert seconds(run.healed, title)[name] > 0


def test_what_is_healed_is_green_again_and_stays_on_record(run):
    page = run.healed
    assert not alarming(page) & {"Brokers down", "Under-replicated", "Faults in force"}
    assert page.now("Faults") == {"any fault": "no faults"}
    assert len(page["Faults"]["series"]) == 1 + len(page.marks) == 4
    assert page.tile("Violations") == ("0", "green")


def test_a_pause_is_named_and_leaves_a_gap_in_the_rates(run):
    assert run.paused.tile("Simulator") == ("paused", "orange")
    assert run.paused.now("Records produced") == {}


def test_a_cluster_with_no_topics_or_clients_has_tiles_of_zero(run):
    shown = tiles(run.bare)
    assert [title for title, (text, _) in shown.items() if text == "no data"] == []
    assert shown["Offline partitions"] == shown["Records failed"] == ("0", "green")
    assert run.bare.now("Brokers and controllers")["broker-1001"] == "up"


@pytest.mark.parametrize("moment", ["unscraped", "down"])
def test_with_no_simulator_nothing_is_green_and_nothing_is_up_to_date(run, moment):
    page = run.pages[moment]
    shown = tiles(page)
    assert shown.pop("Simulator") == ("down", "red")
    if moment == "down":
        assert shown.pop("Alerts firing")[1] == "red"
    assert set(shown.values()) == {("no data", "grey")}
    current = {p["title"] for p in PANELS if p["type"] != "stat" and page.now(p["title"])}
    assert current == ({"Alerts"} if moment == "down" else set())


def test_an_empty_timeline_gives_its_own_words(run):
    for panel in of_type("state-timeline"):
        assert run.unscraped[panel["title"]]["message"].endswith("data from the simulator")


@pytest.mark.parametrize("moment", MOMENTS)
def test_no_two_bands_or_lines_of_a_panel_have_one_name(run, moment):
    page = run.pages[moment]
    drawn = all_series(page, "state-timeline") + all_series(page, "timeseries")
    names = [(title, series["name"]) for title, series in drawn]
    assert sorted(names) == sorted(set(names))


def test_every_state_has_words_and_a_colour_that_can_be_seen(run):
    for title, band in all_series(run.down, "state-timeline"):
        for state in band["states"]:
            assert re.match(r"(?!state )\d* ?[A-Za-z]", state["text"]), (title, state)
            assert hue(state["colour"]) != "black", (title, state)


@pytest.mark.parametrize("moment", ["healthy", "fault"])
def test_the_demos_bands_are_readable_and_on_one_page(run, moment):
    for panel in of_type("state-timeline"):
        bands = len(run.pages[moment][panel["title"]]["series"])
        assert band_pixels(panel, bands) >= READABLE_PIXELS, panel["title"]
        assert bands <= panel["options"].get("perPage", bands), panel["title"]


def test_bands_of_partitions_are_in_the_order_of_their_names(run):
    for panel in of_type("state-timeline"):
        if "{{partition}}" in panel["targets"][0]["legendFormat"]:
            names = [band["name"] for band in run.outage[panel["title"]]["series"]]
            assert names == sorted(names), panel["title"]


def test_no_line_that_counts_harm_is_green(run):
    harm = re.compile(
        "lost|skipped|duplicated|reordered|redelivered|failed|at risk|time un|pause|peak", re.I
    )
    lines = [(t, line) for t, line in all_series(run.down, "timeseries") if harm.search(t)]
    assert lines
    assert [(title, line["name"]) for title, line in lines if hue(line["colour"]) == "green"] == []


def test_the_lists_offer_what_there_is_and_narrow_all_but_the_tiles(run):
    assert run.healthy.options["topic"] == ["clicks", "orders", "payments"]
    assert run.healthy.options["group"] == ["analytics", "billing"]
    assert run.down.options["job"] == run.healthy.options["job"]
    page = run.one_topic
    drawn = all_series(page, "state-timeline") + all_series(page, "timeseries")
    assert [
        s["name"] for _, s in drawn if re.search("orders|clicks|^analytics(?!-)", s["name"])
    ] == []
    assert set(page.now("Leader")) == {"payments/0", "payments/1"}
    assert tiles(page) == tiles(run.fault)
