import pytest

import kafkasim
from kafkasim import InputError
from tests.world.reading import at, events, group, partition, records, settled


def test_a_topic_is_created_over_the_bus_and_across_racks(start):
    racks = dict(enumerate("aabb", 1))
    cluster = start(brokers=[{"id": n, "rack": rack} for n, rack in racks.items()], topics={})
    assert (
        cluster.apply("create_topic", topic="t", partitions=4, replication_factor=2)["status"]
        == "pending"
    )
    assert cluster.report()["partitions"] == {}
    placed = [p["replicas"] for p in at(cluster, 1)["partitions"].values()]
    assert [sorted(map(racks.get, replicas)) for replicas in placed] == [["a", "b"]] * 4


def test_a_producers_unknown_topic_is_created_with_the_clusters_defaults(start):
    config = {"num.partitions": 2, "default.replication.factor": 3}
    report = at(start(config=config, topics={}, app={"limit": 5}), 3)
    assert [p["isr"] for p in report["partitions"].values()] == [[1, 2, 3]] * 2
    assert records(report, "acked") == 5


def test_without_auto_creation_each_send_blocks_and_fails(start):
    app = {"limit": 3, "config": {"max.block.ms": 1000}}
    cluster = start(config={"auto.create.topics.enable": False}, topics={}, app=app)
    assert at(cluster, 2.5)["producers"]["app"]["errors"] == {"METADATA_TIMEOUT": 2}
    assert cluster.report()["partitions"] == {}


def test_a_topic_made_again_starts_empty_even_on_a_broker_that_missed_the_deletion(start):
    cluster = start(config={"auto.create.topics.enable": False}, app={"limit": 20}, worker={})
    assert group(at(cluster, 10), "committed") == {"t/0": 20}
    cluster.apply("crash", "broker-3", duration="5s")
    cluster.apply("delete_topic", topic="t")
    report = at(cluster, 12)
    assert (report["partitions"], group(report, "committed")) == ({}, {})
    cluster.apply("create_topic", topic="t", assignment=[[1, 2, 3]])
    cluster.apply("add_producer", name="again", topics="t", rate=10, limit=5, start=13)
    report = at(cluster, 40)
    assert [log["log_end_offset"] for log in partition(report, "logs").values()] == [5, 5, 5]
    assert records(report, "acked", "lost") == (25, 0)
    assert group(report, "processed", "committed") == (25, {"t/0": 5})


def test_new_partitions_rebalance_a_group_once_its_leader_sees_them(start):
    cluster = start(worker={"instances": 2, "config": {"metadata.max.age.ms": 20_000}})
    at(cluster, 10)
    cluster.apply("add_partitions", topic="t", partitions=4)
    assert group(at(cluster, 19), "generation") == 1
    report = at(cluster, 25)
    assert group(report, "state", "generation") == ("Stable", 2)
    owned = [consumer["assignment"] for consumer in report["consumers"].values()]
    assert owned == [["t/0", "t/1"], ["t/2", "t/3"]]


def test_a_topics_new_retention_applies_at_the_next_check(start):
    cluster = start(topic={"segment.bytes": 5 * 170}, app={"rate": 1, "limit": 20})
    at(cluster, 22)
    cluster.apply("set_config", topic="t", config={"retention.bytes": 10 * 170})
    assert partition(at(cluster, 23), "log_start_offset", "segments") == (0, 4)
    report = at(cluster, 31)
    assert [log["log_start_offset"] for log in partition(report, "logs").values()] == [10] * 3
    assert records(report, "lost") == 0


def test_a_topic_overrides_the_brokers_setting_until_the_override_is_removed(start):
    cluster = start(topic={"max.message.bytes": 1000}, app={"rate": 1, "start": 0.5})
    cluster.apply("set_config", "brokers", config={"message.max.bytes": 100})
    assert records(at(cluster, 3), "acked", "failed") == (3, 0)
    cluster.apply("set_config", topic="t", config={"max.message.bytes": None})
    assert records(at(cluster, 5), "acked", "failed") == (3, 2)


def test_a_clients_new_settings_restart_it(start):
    cluster = start(app={"limit": 40})
    at(cluster, 2)
    cluster.apply("set_config", "app", config={"linger.ms": 500})
    report = at(cluster, 6)
    assert events(report, "node_down", "node") == ["app"]
    assert records(report, "acked", "duplicated") == (40, 0)
    assert 500 < report["producers"]["app"]["latency_ms"]["max"] < 700


def test_a_reassignment_takes_as_long_as_the_copy_while_traffic_goes_on(start):
    cluster = start(on=[(1, 2)], app={"rate": 5, "record_size": 100_000, "limit": 150})
    at(cluster, 20)  # 10 MB so far.
    cluster.apply("add_broker", id=4)
    cluster.apply("slow_network", "broker-4", from_="brokers", bandwidth="1MB/s")
    at(cluster, 21)
    cluster.apply("reassign", partition="t/0", replicas=[4, 2])
    assert partition(at(cluster, 35), "leader", "replicas", "isr") == (1, [4, 2, 1], [1, 2])
    report = at(cluster, 37)  # 15 MB in all.
    assert partition(report, "leader", "replicas", "isr") == (4, [4, 2], [2, 4])
    assert list(partition(report, "logs")) == ["2", "4"]
    assert records(report, "acked", "lost", "duplicated") == (150, 0, 0)


def test_a_removed_broker_hands_its_replicas_to_a_new_one_under_traffic(start):
    cluster = start(on=[(1, 2, 3), (3, 1, 2)], app={"keys": 8, "limit": 150}, worker={})
    at(cluster, 5)
    cluster.apply("add_broker", id=4)
    cluster.apply("remove_broker", id=3)
    report = at(cluster, 30)
    assert list(report["brokers"]) == ["1", "2", "4"]
    assert [p["replicas"] for p in report["partitions"].values()] == [[1, 2, 4], [4, 1, 2]]
    assert records(report, "acked", "lost", "duplicated") == (150, 0, 0)
    assert group(report, "processed", "lag") == (150, 0)


def test_two_removals_at_once_both_end_and_keep_the_replication_factor(start):
    cluster = start(5, app={"record_size": 100_000, "limit": 30})
    at(cluster, 5)
    cluster.apply("slow_network", ["broker-4", "broker-5"], from_="brokers", bandwidth="1MB/s")
    cluster.apply("remove_broker", id=3)
    at(cluster, 6)
    cluster.apply("remove_broker", id=2)
    report = at(cluster, 30)
    assert (list(report["brokers"]), partition(report, "isr")) == (["1", "4", "5"], [1, 4, 5])


def test_a_preferred_election_on_request(start):
    cluster = start()
    cluster.apply("stop", "broker-1", duration="3s")
    assert settled(at(cluster, 20))
    cluster.apply("elect_leaders")
    assert partition(at(cluster, 21), "leader", "leader_epoch") == (1, 2)


def test_an_unclean_election_on_request_gives_up_what_only_the_dead_leader_has(start):
    cluster = start(on=[(1, 2)], app={"rate": 1, "limit": 10})
    at(cluster, 3.5)
    cluster.apply("stop", "broker-2", duration="25s")
    at(cluster, 12)
    cluster.apply("crash", "broker-1")
    report = at(cluster, 35)
    assert (partition(report, "leader"), records(report, "lost")) == (None, 0)
    cluster.apply("elect_leaders", partition="t/0", type="unclean")
    report = at(cluster, 36)
    assert (partition(report, "leader", "high_watermark"), records(report, "lost")) == ((2, 4), 6)


def test_clients_are_added_changed_and_removed(start):
    cluster = start()
    cluster.apply("add_producer", name="app", topics="t", rate=2)
    config = {"auto.offset.reset": "earliest"}
    cluster.apply("add_consumer", name="worker", topics="t", group="g", config=config)
    assert records(at(cluster, 4.9), "sent") == 10
    cluster.apply("update_client", "app", rate=10)
    assert records(at(cluster, 6.95), "sent") == 30
    cluster.apply("remove_client", "app")
    at(cluster, 8)
    cluster.apply("remove_client", "group:g")
    report = at(cluster, 10)
    assert records(report, "sent", "acked") == (30, 30)
    assert group(report, "state", "processed", "committed") == ("Empty", 30, {"t/0": 30})


def test_single_records_go_where_their_key_or_partition_says(start):
    cluster = start(on=[(1,), (2,), (3,)])
    cluster.apply("produce", topic="t", key="", value="hashes to partition 0")
    cluster.apply("produce", topic="t", key="", value="v", partition=2)
    assert [p["high_watermark"] for p in at(cluster, 2)["partitions"].values()] == [1, 0, 1]


@pytest.mark.parametrize(("to", "offset"), [("earliest", 0), (15, 15), (99, 20), ("latest", 20)])
def test_a_group_reads_again_from_its_reset_offsets(start, to, offset):
    cluster = start(app={"limit": 20}, worker={})
    at(cluster, 5)
    cluster.apply("stop", "worker", duration="2s")
    at(cluster, 6)
    cluster.apply("reset_offsets", group="g", topic="t", to=to)
    assert group(at(cluster, 6.9), "committed") == {"t/0": offset}
    assert group(at(cluster, 12), "processed") == 40 - offset


REFUSED = [
    ("crash", {"target": "broker-9"}, "there is no node broker-9"),
    ("crash", {"target": ["broker-1", "leader:t/7"]}, "there is no partition t/7"),
    ("crash", {"target": "broker-1", "duration": "soon"}, "duration"),
    ("isolate", {"target": "broker-1", "from_": "follower:t/7"}, "there is no partition t/7"),
    ("wipe_disk", {"target": "worker"}, "worker is a consumer"),
    ("slow_disk", {"target": "app", "latency": "1ms"}, "app is a producer"),
    ("fail_disk", {"target": "broker-1", "dir": "/nowhere"}, "log.dirs of broker-1"),
    ("fail_requests", {"target": "brokers", "error": "NOT_LEADER"}, "is not simulated"),
    ("heal", {"fault": 3}, "fault 3 does not exist"),
    ("create_topic", {"topic": "t"}, "TOPIC_ALREADY_EXISTS"),
    ("create_topic", {"topic": "u", "replication_factor": 4}, "4 replicas cannot fit on 3"),
    ("delete_topic", {"topic": "u"}, "there is no topic u"),
    ("add_partitions", {"topic": "t", "partitions": 1}, "INVALID_PARTITIONS"),
    ("set_config", {"topic": "t", "config": {"retention.ms": -2}}, "retention.ms"),
    ("set_config", {"target": "brokers", "config": {"log.dirs": "/x"}}, "cannot change"),
    ("set_config", {"target": "worker", "config": {"session.timeout.ms": 1}}, "must be above"),
    ("add_broker", {"id": 2}, "there is a broker 2 already"),
    ("remove_broker", {"id": 2}, "the cluster needs 3"),
    ("reassign", {"partition": "t/0", "replicas": [1, 9]}, "there is no broker 9"),
    ("reassign", {"partition": "t/0", "replicas": [1, 1]}, "names a broker twice"),
    ("elect_leaders", {"partition": "t/0"}, "ELECTION_NOT_NEEDED"),
    ("add_producer", {"name": "worker", "topics": "t", "rate": 1}, "a client worker already"),
    ("add_consumer", {"name": "late", "topics": "t", "stop": 1}, "that time has passed"),
    ("update_client", {"target": "clients", "rate": 5}, "worker is a consumer"),
    ("remove_client", {"target": "broker-1"}, "broker-1 is a broker"),
    ("produce", {"topic": "t", "partition": 1}, "t has partitions 0 to 0"),
    ("reset_offsets", {"group": "g", "topic": "t", "to": 0}, "still has members"),
]


def test_a_refused_action_names_its_cause_and_leaves_no_trace(start):
    pestered, left_alone = (start(app={}, worker={}) for _ in range(2))
    at(pestered, 5)
    for action, fields, cause in REFUSED:
        with pytest.raises(InputError) as refusal:
            pestered.apply(action, **fields)
        assert cause in str(refusal.value)
    at(left_alone, 5)
    for cluster in (pestered, left_alone):
        cluster.apply("crash", "broker-1")
    untimed = {"wall_seconds": 0}
    assert at(pestered, 20) | untimed == at(left_alone, 20) | untimed
    assert pestered.recording() == left_alone.recording()


def test_a_minimum_isr_that_arrives_with_a_shrunken_isr_holds_the_high_watermark():
    unheard = {"target": "broker-1", "from": "controllers", "one_way": True, "duration": 4}
    scenario = {
        "duration": 10,
        "topics": {"t": {"assignment": [[1, 2]]}},
        "producers": {"app": {"topics": ["t"], "rate": 10, "config": {"acks": 1}}},
        "timeline": [
            {"at": 1, "action": "isolate", "target": "broker-2", "from": "broker-1"},
            {"at": 2, "action": "isolate", **unheard},
            {"at": 4, "action": "set_config", "topic": "t", "config": {"min.insync.replicas": 2}},
            {"at": 5, "action": "stop", "target": "broker-2"},
        ],
    }
    # With some seeds the operator asks the broker that is cut off, and the change comes too late.
    states = (kafkasim.run(scenario, seed=seed)["partitions"]["t/0"] for seed in range(1, 9))
    state = next(state for state in states if state["elr"] == [2])
    assert state["high_watermark"] == state["logs"]["2"]["log_end_offset"]


def test_an_unclean_election_of_the_last_new_replica_does_not_itself_end_a_reassignment():
    scenario = {
        "duration": 8,
        "topics": {"t": {"assignment": [[1]]}},
        "timeline": [
            {"at": 1, "action": "stop", "target": "broker-1"},
            {"at": 3, "action": "reassign", "partition": "t/0", "replicas": [2]},
            {"at": 5, "action": "elect_leaders", "type": "unclean"},
        ],
    }
    report = kafkasim.run(scenario)
    assert (report["partitions"]["t/0"]["leader"], report["violations"]) == (2, [])


def test_a_group_instance_id_that_is_given_to_a_family_gets_each_instances_number(start):
    cluster = start(worker={"instances": 2})
    at(cluster, 10)
    cluster.apply("set_config", "worker", config={"group.instance.id": "pod"})
    report = at(cluster, 30)
    assert events(report, "member_fenced", "node") == []
    assert group(report, "members") == 2


@pytest.mark.parametrize(("last_write", "readable"), [(None, 3), (30, 13)])
def test_a_lower_minimum_isr_frees_records_only_with_the_next_write(last_write, readable):
    lower = {"action": "set_config", "topic": "t", "config": {"min.insync.replicas": 1}}
    write = [{"at": last_write, "action": "produce", "topic": "t"}] if last_write else []
    report = kafkasim.run(
        {
            "duration": 40,
            "cluster": {"brokers": 2},
            "topics": {"t": {"assignment": [[1, 2]], "config": {"min.insync.replicas": 2}}},
            "producers": {"app": {"topics": ["t"], "rate": 1, "limit": 12, "config": {"acks": 1}}},
            "timeline": [
                {"at": 2.5, "action": "crash", "target": "broker-2"},
                {"at": 20} | lower,
                *write,
            ],
        }
    )
    assert report["partitions"]["t/0"]["high_watermark"] == readable
    warned = any("no consumer can read the last records of t/0" in w for w in report["warnings"])
    assert warned == (last_write is None)


def test_a_console_producer_with_transactions_is_given_no_record(start):
    cluster = start()
    config = {"transactional.id": "x"}
    cluster.apply("add_producer", name="console-producer", topics="t", rate=0, config=config)
    cluster.advance(1)
    with pytest.raises(InputError, match=r"must have no transactional\.id"):
        cluster.apply("produce", topic="t", value="v")
