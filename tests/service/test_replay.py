import json

from tests.serving import kafkasim


def test_a_live_run_replays_to_the_same_digest(service):
    """The clock runs, so the actions land wherever real time puts them."""
    service.http.patch("/api/clock", json={"paused": False, "speed": 200})
    service.advance("5s")
    service.post("/api/faults", action="crash", target="leader:orders/0", duration="12s")
    service.post("/api/changes", action="create_topic", topic="audit", partitions=2)
    lossy = service.post("/api/faults", action="slow_network", target="app", loss="10%")
    service.post("/api/changes", action="add_consumer", name="late", topics=["orders", "audit"])
    service.advance("8s")
    service.http.delete(f"/api/faults/{lossy['id']}").raise_for_status()
    service.post("/api/changes", action="produce", topic="audit", key="k", value="v")
    service.post("/api/faults", action="stop", target="billing-1")
    service.advance("8s")
    service.http.patch("/api/clock", json={"paused": True})
    service.http.delete("/api/faults").raise_for_status()

    live = service.state()
    saved = service.http.get("/api/scenario").text
    replay = json.loads(kafkasim("run", "-", "--json", input=saved).stdout)
    assert len(json.loads(saved)["timeline"]) == 8
    for part in ("digest", "time", "records", "faults", "groups"):
        assert replay[part] == live[part]


def test_one_seed_gives_one_digest_in_any_process():
    scenario = """
    duration: 30s
    cluster: {brokers: 3}
    topics: {a: {partitions: 4, replication_factor: 3}, b: {partitions: 2, replication_factor: 2}}
    producers: {app: {topics: [a, b], rate: 5, arrival: poisson, keys: 9}}
    consumers: {reader: {topics: [a, b], instances: 3}}
    timeline:
      - {at: 7s, action: crash, target: "leader:a/0", duration: 12s}
      - {at: 8s, action: slow_network, target: clients, loss: 5%, duration: 5s}
      - {at: 10s, action: stop, target: reader-2, duration: 9s}
    """

    def digest(seed, hash_seed):
        env = {"PYTHONHASHSEED": hash_seed}
        result = kafkasim("run", "-", "--json", "--seed", seed, input=scenario, env=env)
        return json.loads(result.stdout)["digest"]

    assert digest(1, "1") == digest(1, "2") != digest(2, "1")
