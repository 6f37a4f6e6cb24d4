import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from kafkasim.spec.actions.catalog import ACTIONS
from tests.serving import wait_until

RECORDS = "/api/topics/orders/partitions/0/records"


def set_clock(service, **fields):
    return service.http.patch("/api/clock", json=fields).raise_for_status().json()


def test_a_killed_leader_is_replaced_and_returns_when_healed(service):
    service.advance("5s")
    answer = service.http.post(
        "/api/faults",
        content='{"action": "crash", "target": "leader:orders/0"}',
        headers={"Content-Type": "application/x-www-form-urlencoded"},  # As `curl -d` sends it.
    )
    assert answer.status_code == 201
    assert answer.json().items() >= {"id": 1, "target": "broker-1", "since": 5.0}.items()
    service.advance("12s")
    assert service.state()["partitions"]["orders/0"]["leader"] == 2
    assert [fault["id"] for fault in service.get("/api/faults")] == [1]
    assert "kafka_brokers 2.0" in service.http.get("/metrics").text

    assert service.http.delete("/api/faults/1").json()["until"] == 17.0
    assert service.http.delete("/api/faults/1").status_code == 404
    service.advance("5s")
    assert service.state()["partitions"]["orders/0"]["isr"] == [1, 2, 3]
    healing = service.get("/api/scenario")["timeline"][-1]
    assert healing == {"at": "17s", "action": "heal", "fault": 1}


def test_healing_all(service):
    service.post("/api/faults", action="freeze", target="broker-2")
    service.post("/api/faults", action="isolate", target="broker-3")
    assert [fault["id"] for fault in service.http.delete("/api/faults").json()] == [1, 2]
    assert service.get("/api/faults") == []


def test_a_change_is_pending_then_done_or_failed(service):
    create = {"action": "create_topic", "topic": "audit"}
    pending = service.http.post("/api/changes", json=create)
    assert (pending.status_code, pending.json()["status"]) == (202, "pending")
    service.advance("1s")
    assert "audit/0" in service.state()["partitions"]

    set_clock(service, paused=False, speed=1000)
    done = service.http.post("/api/changes", json=create | {"topic": "other"})
    assert (done.status_code, done.json()["status"]) == (200, "done")
    refusing = {"target": "servers", "api": "CreateTopics", "error": "INVALID_REQUEST"}
    service.post("/api/faults", action="fail_requests", **refusing)
    failed = service.http.post("/api/changes", json=create | {"topic": "third"})
    assert failed.status_code == 409
    assert failed.json()["detail"].startswith("create_topic failed: INVALID_REQUEST")


REFUSALS = [
    ("POST /api/faults", '{"action": "crash"', 400, "not valid YAML or JSON"),
    ("POST /api/faults", "[1]", 400, "must be a JSON object"),
    ("POST /api/faults", "", 400, "must be a JSON object"),
    ("POST /api/faults", b"\xff\x00\x80", 400, "not UTF-8"),
    ("POST /api/faults", '{"action": "crsh"}', 400, "crash"),
    ("POST /api/faults", '{"action": "crash", "target": "broker-9"}', 400, "broker-9"),
    ("POST /api/faults", '{"action": "crash", "target": "\\ud800\\u001b"}', 400, "target"),
    ("POST /api/faults", '{"action": "crash", "target": "app", "at": 1}', 400, "at: belongs"),
    ("POST /api/faults", '{"action": "heal"}', 400, "heal is a change; post it to /api/changes"),
    ("POST /api/changes", '{"action": "crash"}', 400, "crash is a fault; post it to /api/faults"),
    ("POST /api/changes", '{"action": "create_topic", "topic": "orders"}', 400, "ALREADY_EXISTS"),
    ("DELETE /api/faults/7", "", 404, "fault 7 does not exist"),
    ("DELETE /api/faults/one", "", 400, "id: must be a valid integer"),
    ("DELETE /api/faults?id=1", "", 400, "id: unknown query parameter"),
    ("PATCH /api/clock", '{"speed": 0, "paused": false}', 400, "speed: must be a number from 0.01"),
    ("PATCH /api/clock", '{"speed": 1001}', 400, "to 1000"),
    ("PATCH /api/clock", '{"speed": NaN}', 400, "speed"),
    ("PATCH /api/clock", '{"pause": true}', 400, "did you mean paused?"),
    ("PATCH /api/clock", "{}", 400, "needs speed or paused"),
    ("POST /api/clock/advance", '{"by": "-1s"}', 400, "by: must be a duration that is not"),
    ("POST /api/clock/advance", "{}", 400, "by: is required"),
    ("PUT /api/scenario", "topics:\n  a: {partitons: 1}", 400, "line 2: topics.a.partitons"),
    ("PUT /api/scenario", '"too-many-replicas"', 400, "INVALID_REPLICATION_FACTOR"),
    ("PUT /api/scenario", '"kafkasim/scenarios/demo.yaml"', 400, "no bundled scenario"),
    ("GET /api/events?after=-1", "", 400, "after: must be greater than or equal to 0"),
    ("GET /api/events?afer=1", "", 400, "did you mean after?"),
    ("GET /api/events?after=1&after=2", "", 400, "more than once"),
    (f"GET {RECORDS}?limit=1001", "", 400, "limit: must be less than or equal to 1000"),
    (f"GET {RECORDS}?broker=9", "", 404, "broker 9 has no log of orders/0"),
    ("GET /api/topics/order/partitions/0/records", "", 404, "did you mean orders?"),
    ("GET /api/topics/orders/partitions/1/records", "", 404, "no partition orders/1"),
    ("GET /api/nothing", "", 404, "no route GET /api/nothing"),
    ("POST /api/state", "", 405, "no route POST /api/state"),
]


def test_bad_input_is_refused_by_name_and_changes_nothing(service):
    def outcome():
        service.advance("10s")
        return service.state()["digest"], service.get("/api/scenario"), service.get("/api/clock")

    scenario = service.get("/api/scenario")
    for request, body, status, words in REFUSALS:
        answer = service.http.request(*request.split(), content=body)
        assert answer.status_code == status, (request, answer.text)
        assert words in answer.json()["detail"], request
    after_refusals = outcome()
    service.http.put("/api/scenario", json=scenario).raise_for_status()
    assert outcome() == after_refusals


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_5_mb_is_refused(service, chunked):
    body = b" " * 5_000_001
    answer = service.http.put("/api/scenario", content=iter([body]) if chunked else body)
    assert answer.status_code == 413
    assert answer.json() == {"detail": "request body: is past the limit of 5 MB"}


def test_a_paused_clock_advances_exactly(service):
    assert service.advance("1.000000001s")["time"] == 1.000000001
    assert service.advance(0)["time"] == 1.000000001
    clock = service.advance("2 ticks")
    assert clock == {"time": 3.000000001, "speed": 1, "actual_speed": 0, "paused": True}


def test_a_running_clock_answers_an_advance_once_the_time_has_passed(service):
    started = set_clock(service, paused=False, speed="100x")
    assert (started["speed"], started["paused"]) == (100, False)
    assert service.advance("3s")["time"] >= 3
    stopped = set_clock(service, paused=True)["time"]
    service.state()
    assert service.get("/api/clock")["time"] == stopped


@pytest.mark.parametrize(
    ("request_", "why"),
    [
        (("PATCH", "/api/clock", '{"paused": true}'), "paused"),
        (("PUT", "/api/scenario", "demo"), "replaced"),
    ],
)
def test_a_long_advance_blocks_nothing_and_can_be_cut_short(service, request_, why):
    method, path, body = request_
    with ThreadPoolExecutor() as pool:
        advance = pool.submit(service.http.post, "/api/clock/advance", json={"by": "100d"})
        wait_until(lambda: service.get("/api/clock")["time"] > 0)
        service.http.request(method, path, content=body).raise_for_status()
    assert advance.result().status_code == 409
    assert why in advance.result().json()["detail"]


def test_an_advance_ends_when_its_caller_hangs_up(service):
    with pytest.raises(httpx.ReadTimeout):
        service.http.post("/api/clock/advance", json={"by": "100d"}, timeout=0.2)
    wait_until(lambda: (clock := service.get("/api/clock"))["time"] and not clock["actual_speed"])


def read_events(lines):
    for line in lines:
        if line.startswith("id: "):
            event = json.loads(next(lines).removeprefix("data: "))
            assert line == f"id: {event['id']}"
            yield event


def test_event_ids_keep_rising_across_a_new_scenario(service):
    last = service.state()["events"][-1]["id"]
    resume = {"Last-Event-ID": str(last)}
    with service.http.stream("GET", "/api/stream?after=0", headers=resume) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        events = read_events(stream.iter_lines())
        service.post("/api/faults", action="freeze", target="app")
        assert next(events).items() >= {"id": last + 1, "type": "fault_started"}.items()
        service.http.put("/api/scenario", json="leader-crash").raise_for_status()
        streamed = [next(events), next(events)]
    assert [(e["id"] - last, e["type"]) for e in streamed] == [
        (2, "scenario_started"),
        (3, "node_up"),
    ]
    assert service.get("/api/events", after=last + 1, limit=2) == streamed
    assert service.state()["events"][0] == streamed[1]
    assert service.state()["scenario"] == "leader-crash"


def test_records_show_what_is_committed(service):
    service.advance("2.1s")
    service.post("/api/faults", action="freeze", target="broker-3")
    service.advance("0.2s")
    page = service.get(RECORDS, offset=10)
    assert (page["broker"], page["high_watermark"], page["next_offset"]) == (1, 11, 12)
    shown = [(r["offset"], r["key"], r["value"][:7], r["committed"]) for r in page["records"]]
    assert shown == [(10, "key-1", "app#10.", True), (11, "key-2", "app#11.", False)]
    assert service.get(RECORDS, broker=3)["log_end_offset"] == 11
    assert service.get(RECORDS, limit=4)["next_offset"] == 4


def test_a_page_of_large_records_is_bounded(service):
    big = {"name": "big", "topics": ["big"], "rate": 100, "limit": 80, "record_size": 50_000}
    service.post("/api/changes", action="add_producer", **big)
    service.advance("3s")
    page = service.get("/api/topics/big/partitions/0/records")
    assert (page["log_end_offset"], page["next_offset"]) == (80, 62)
    first = page["records"][0]
    assert (len(first["value"]), first["value_size"], first["value_truncated"]) == (
        16384,
        50_000,
        True,
    )


def test_the_openapi_document_is_whole(service):
    document = service.get("/openapi.json")
    schemas = document["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([\w-]+)", json.dumps(document))) <= set(schemas)
    bodies = [schemas[name]["discriminator"]["mapping"] for name in ("AnyFault", "AnyChange")]
    assert {*bodies[0], *bodies[1]} == set(ACTIONS)
    assert set(schemas["ClockChange"]["properties"]) == {"speed", "paused"}
    assert schemas["Isolate"]["properties"]["from"]["description"].startswith("The other end")
    assert service.http.get("/docs").status_code == 404
    for path in ("/api/faults", "/api/changes"):
        example = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        assert service.http.post(path, json=example["example"]).is_success
