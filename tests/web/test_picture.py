import pytest
from kafka import KafkaProducer
from playwright.sync_api import expect

from tests.serving import serving
from tests.web.viewer import SHOP, Viewer, start

pytestmark = pytest.mark.slow
BATCHES = {"app": {"topics": ["orders"], "rate": 10, "limit": 7, "config": {"linger.ms": 900}}}


@pytest.fixture
def motion():
    return "no-preference"


def test_what_crossed_the_bus_flies(view, service):
    start(service, name="batches", producers=BATCHES)
    expect(view.page.get_by_role("banner")).to_contain_text("batches")
    service.advance("1s")
    view.until(view.page, "() => flown.has('×7')")  # noqa: RUF001


@pytest.mark.parametrize("motion", ["reduce"])
def test_nothing_flies_with_reduced_motion(view, service):
    start(service, name="batches", producers=BATCHES)
    expect(view.page.get_by_role("banner")).to_contain_text("batches")
    view.step(1, "0:01.0")
    view.expect_painted(view.replica("orders/0", 3), "6")
    assert view.page.evaluate("flown.size") == 0
    assert view.page.evaluate("document.getAnimations().length") == 0


def test_truncated_records_fall_away(view, service):
    start(service, producers={"app": {"topics": ["orders"], "rate": 1, "config": {"acks": 1}}})
    service.advance("5s")
    service.post("/api/faults", action="isolate", target="broker-1", **{"from": "servers"})
    service.advance("3s")
    service.post("/api/faults", action="crash", target="broker-1")
    service.advance("15s")
    old_leader = view.replica("orders/0", 1)
    view.expect_time("0:23.0")
    view.expect_painted(old_leader, "12 behind")
    view.expect_painted(old_leader, "7")  # Only what is on the screen can fall.
    view.click("Heal all")
    expect(view.region("Faults in force")).to_be_hidden()
    service.advance("10s")
    expect(view.card("broker-1")).to_contain_text("3 truncated")
    view.until(view.page, "() => flown.has('5')")
    assert {t for t in view.page.evaluate("[...flown]") if t.isdigit()} == {"5", "6", "7"}
    expect(view.region("Charts")).to_contain_text("Lost3")


def test_a_groups_position_and_commit_are_marked(view, service):
    reader = SHOP["consumers"]["billing"] | {"commit_every": 1000}
    start(service, consumers={"billing": reader})
    service.advance("40s")
    leader = view.replica("orders/0", 1)
    view.expect_painted(leader, "39")
    view.expect_painted(leader, "B")
    assert not any("✓" in text for text in leader.evaluate("replica => paintedOn(replica)"))
    service.post("/api/changes", action="update_client", target="billing", commit_every=1)
    service.advance("2s")
    view.expect_painted(leader, "B✓")


def test_a_large_cluster_is_an_overview_until_a_topic_is_chosen(view, service):
    topics = SHOP["topics"] | {"big": {"partitions": 100, "replication_factor": 3}}
    start(service, cluster={"brokers": 6}, topics=topics)
    expect(view.card("broker-6")).to_contain_text("leads 1")
    expect(view.page.get_by_text("Overview")).to_be_visible()
    expect(view.page.locator(".replica")).to_have_count(0)
    view.page.get_by_label("Topic to show").select_option("orders")
    expect(view.page.locator(".replica")).to_have_count(3)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_demo_fits_1024_pixels(browser, service, scheme):
    service.http.put("/api/scenario", json="demo").raise_for_status()
    service.advance("8s")
    size = {"width": 1024, "height": 768}
    with Viewer(browser, service.url, viewport=size, color_scheme=scheme) as view:
        view.click("billing-1")
        expect(view.page.locator("html")).to_have_attribute("data-theme", scheme)
        for part in ("html", "#toolbar", "#scroller", "#legend", "#details .page"):
            assert view.page.locator(part).evaluate("e => e.scrollWidth - e.clientWidth") == 0, part


def test_it_says_when_the_service_is_gone_and_reconnects(browser):
    with serving("leader-crash", "--paused") as first, Viewer(browser, first.url) as view:
        first.advance("30s")
        expect(view.events).to_contain_text("became the leader")
        first.stop()
        expect(view.page.get_by_role("status")).to_contain_text("The service is not answering")
        expect(view.button("Play")).to_be_disabled()
        with serving("slow-consumer", "--paused", f"--port={first.port}"):
            expect(view.events).to_contain_text("Scenario slow-consumer started")
            expect(view.events).not_to_contain_text("became the leader")
            view.step(1, "0:01.0")


def test_it_asks_for_the_token(browser):
    with (
        serving("leader-crash", "--paused", "--token=open-sesame") as service,
        Viewer(browser, service.url) as view,
    ):
        view.fill({"Token": "guess"})
        view.click("Connect")
        expect(view.dialog.get_by_role("alert")).to_have_text("That is not the token.")
        view.fill({"Token": "open-sesame"})
        view.submit("Connect")
        view.step(1, "0:01.0")
        view.page.reload()
        view.expect_time("0:01.0")


def test_a_real_client_is_marked_and_has_only_network_controls(browser):
    with serving("leader-crash", "--kafka-port=0") as service, Viewer(browser, service.url) as view:
        servers = service.state()["bootstrap_servers"]
        producer = KafkaProducer(bootstrap_servers=servers, client_id="outsider")
        try:
            producer.send("orders", b"real").get(30)
            expect(view.card("outsider")).to_contain_text("1 ackedreal client")
            view.click("outsider")
            controls = view.details.get_by_role("button")
            expect(controls).to_have_text(["", "Cut off", "Slow down"])
            expect(view.button("Switch outsider off")).to_have_count(0)
            expect(view.region("Timeline")).to_contain_text("a real client (outsider) has taken")
            assert service.http.post("/api/view/continue?at=0").status_code == 400
        finally:
            producer.close()
        expect(view.card("outsider")).to_contain_text("disconnected")
        assert view.errors == []


def test_only_the_partitions_of_the_offsets_topic_that_hold_records_are_drawn(view, service):
    start(service, cluster={"brokers": 3, "coordinator": "brokers"})
    service.advance("6s")
    expect(view.replica("__consumer_offsets/9", 1)).to_be_visible()
    expect(view.page.get_by_role("button", name="__consumer_offsets/")).to_have_count(3)
    view.expect_painted(view.replica("__consumer_offsets/9", 1), "·billi…")
    first = service.state()["groups"]["billing"]["coordinator"]
    expect(view.card(first)).to_contain_text("coordinates billing")
    service.post("/api/faults", action="crash", target=first)
    expect(view.card("Group billing")).to_contain_text("no coordinator")
    service.advance("15s")
    successor = service.state()["groups"]["billing"]["coordinator"]
    expect(view.card("Group billing")).to_contain_text(f"coordinator: {successor}")
    expect(view.link(f"group:billing {successor}")).to_have_count(1)


def test_a_group_of_the_consumer_protocol_is_drawn_through_a_hand_over(view, service):
    member = {"pattern": "ord.*", "group": "g", "config": {"group.protocol": "consumer"}}
    topics = {"orders": {"partitions": 2}}
    start(service, topics=topics, consumers={"one": member, "two": member | {"start": 7}})
    service.advance("8s")
    rebalancing = view.page.get_by_role("main").get_by_text("rebalancing")
    expect(rebalancing).to_be_visible()
    service.advance("10s")
    expect(rebalancing).to_have_count(0)


def test_a_processor_is_shown_as_a_consumer_and_a_producer(view, service):
    copy = {"topics": ["orders"], "output": "out", "config": {"transactional.id": "copy"}}
    start(service, name="copying", processors={"copy": copy})
    expect(view.page.get_by_role("banner")).to_contain_text("copying")
    service.advance("10s")
    view.expect_time("0:10.0")
    expect(view.card("copy")).to_have_count(2)
    expect(view.card("copy").first).to_contain_text("copies its input")
    expect(view.link("processor:copy")).to_have_count(1)
    expect(view.page.locator("[data-link^=copy][data-link$='out/0']")).to_have_count(1)
    for place, absent in enumerate(["Producing interval (ticks)", "Group"]):
        view.click("copy", view.card("copy").nth(place))
        expect(view.details).to_contain_text(["Acknowledged", "Processed"][place])
        expect(view.details.get_by_label(absent, exact=True)).to_have_count(0)


def test_transactions_racks_and_disks_are_drawn(view, service):
    pay = {"topics": ["orders"], "rate": 1, "transaction_records": 2, "aborts": "50%"}
    brokers = [{"id": n, "rack": rack, "disk": "1MB"} for n, rack in enumerate("aab", 1)]
    producers = {"pay": pay | {"config": {"transactional.id": "pay"}}}
    start(service, cluster={"brokers": brokers}, producers=producers)
    service.advance("4.5s")
    leader = view.replica("orders/0", 1)
    for marker in "✔✘":
        view.expect_painted(leader, marker)
    tail = service.get("/api/view/logs")["orders/0"]["logs"]["1"]
    assert {outcome for *_, outcome in tail["transactions"]} >= {"open", "committed", "aborted"}
    leader.press("Enter")
    expect(view.details).to_contain_text("Last stable6")
    expect(view.page.locator("#legend")).to_contain_text("last stable offset")

    expect(view.page.get_by_role("group", name="Rack a").get_by_role("article")).to_have_count(2)
    expect(view.card("broker-3").get_by_role("meter")).to_have_attribute("max", "1000000")
    service.post("/api/faults", action="fill_disk", target="broker-3")
    service.advance("6s")
    expect(view.card("broker-3")).to_contain_text("disk full")
    expect(view.card("broker-3")).to_contain_class("down")
    expect(view.events).to_contain_text("offline, with 1 replica.")


def test_quotas_long_names_and_rolling_restarts_show(view, service):
    quotas = [{"client_id": "app", "producer_byte_rate": "100B/s"}]
    topics = SHOP["topics"] | {"a-long-topic-name": {"assignment": [[1]]}}
    start(service, quotas=quotas, topics=topics)
    service.advance("20s")
    held = service.state()["producers"]["app"]["throttled_seconds"]
    expect(view.card("app")).to_contain_text(f"throttled {held:.0f} s")
    expect(view.card("billing")).not_to_contain_text("throttled")
    name = view.replica("a-long-topic-name/0", 1).get_by_text("a-long-topic-name", exact=True)
    assert name.evaluate("e => e.scrollWidth - e.clientWidth") == 0

    service.post("/api/changes", action="rolling_restart", target="brokers")
    service.advance("1s")
    stop = view.region("Timeline").get_by_role("button", name="rolling restart stopped broker-1")
    expect(stop).to_contain_class("fault")


def test_a_producers_line_goes_where_its_writes_go(view, service):
    start(service, producers={"app": {"topics": ["orders"], "rate": 1, "config": {"acks": 1}}})
    service.advance("1s")
    service.post("/api/faults", action="isolate", target="broker-1", **{"from": "servers"})
    service.advance("15s")
    expect(view.events).to_contain_text("broker-2 became the leader")
    expect(view.link("app 1 orders/0")).to_have_count(1)
    expect(view.link("app 2 orders/0")).to_have_count(0)


def test_the_rate_falls_to_nothing_in_an_outage_and_shows_the_burst_at_once(view, service):
    service.advance("10s")
    expect(view.region("Charts")).to_contain_text("Records/s1 in")
    service.post("/api/faults", action="freeze", target="broker-1", duration="6s")
    service.advance("4s")
    expect(view.region("Charts")).to_contain_text("Records/s0 in")
    service.advance("3s")
    expect(view.region("Charts")).to_contain_text("Records/s2.3 in")


def test_a_size_that_rounds_up_takes_the_next_unit(view, service):
    brokers = [{"id": n, "disk": size} for n, size in enumerate(("999400B", "999600B", "1MB"), 1)]
    start(service, cluster={"brokers": brokers}, producers={}, consumers={})
    for name, size in [("broker-1", "999 kB"), ("broker-2", "1 MB"), ("broker-3", "1 MB")]:
        meter = view.card(name).get_by_role("meter")
        expect(meter).to_have_attribute("aria-label", f"Disk: 0 B of {size}")
