"""Each test's cures are also applied through `--set`, and must give the count that they promise."""

import pytest

from tests.explain.explaining import explained, only, promises_hold, sets

pytestmark = pytest.mark.slow


def whys(finding):
    return {" ".join(attempt["set"]): attempt["why"] for attempt in finding["tried"]}


def test_idempotence_comes_with_all_that_it_needs():
    finding = only(
        """
        duration: 15s
        topics: {orders: {assignment: [[1, 2, 3]]}}
        producers:
          app:
            topics: [orders]
            config: {acks: 1, enable.idempotence: false, max.in.flight.requests.per.connection: 9}
        timeline:  # A lone step, so no position reaches it.
          {at: 5s, action: fail_requests, target: broker-1, api: Produce, error: REQUEST_TIMED_OUT,
           count: 2, after_write: true}
        """,
        "duplicated",
    )
    names = ["acks=all", "max.in.flight.requests.per.connection=5", "enable.idempotence=true"]
    assert sets(finding) == [[f"producers.app.config.{name}" for name in names]]


def test_a_cure_reaches_what_the_timeline_adds_and_overrides():
    finding = only(
        """
        duration: 50s
        cluster: {brokers: [1, 2, 7]}
        timeline:
          - {at: 6s, action: set_config, target: late, config: {acks: 1}}
          - {at: 1s, action: create_topic, topic: a.b, assignment: [[1, 2, 7]]}
          - {at: 2s, action: add_producer, name: late, topics: [a.b], config: {acks: 0}}
          - {at: 10s, action: isolate, target: broker-1, from: servers, duration: 20s}
        """,
        "lost",
    )
    assert sets(finding) == [["timeline.2.config.acks=all", "timeline.0.config.acks=all"]]
    before, after = finding["cures"][0]["costs"]["latency_max_ms"]
    assert before < 1000 < 15_000 < after


def test_a_topic_that_creates_itself_is_cured_on_the_brokers_whatever_they_override():
    finding = only(
        """
        duration: 30s
        cluster: {brokers: [{id: 4, config: {log.flush.interval.messages: 1000}}]}
        producers: {app: {topics: [orders]}}
        timeline: [{at: 10s, action: power_loss, target: broker-4, duration: 5s}]
        """,
        "lost",
    )
    name = "config.log.flush.interval.messages=1"
    assert sets(finding) == [[f"cluster.{name}", f"cluster.brokers.0.{name}"]]


def test_more_replicas_bring_brokers_on_racks_of_their_own():
    finding = only(
        """
        duration: 40s
        cluster: {brokers: [{id: 1, rack: a}, {id: 2, rack: a}]}
        topics: {orders: {replication_factor: 2, assignment: [[1, 2]]}}
        producers: {app: {topics: [orders]}}
        timeline: [{at: 5s, action: wipe_disk, target: "rack:a", duration: 15s}]
        """,
        "lost",
    )
    broker = 'cluster.brokers.2={"id":3,"rack":"rack-3"}'
    assert sets(finding) == [
        [broker, "topics.orders.assignment=[[1,3]]"],
        [broker, "topics.orders.assignment=[[1,2,3]]", "topics.orders.replication_factor=3"],
    ]


def test_a_new_placement_that_misses_the_fault_by_luck_is_no_cure():
    finding = only(
        """
        duration: 60s
        cluster: {brokers: 2}
        topics: {orders: {partitions: 2, replication_factor: 1}}
        producers: {app: {topics: [orders], keys: 8}}
        timeline:
          - {at: 10s, action: wipe_disk, target: broker-1, duration: 30s}
          - {at: 11s, action: crash, target: broker-2, duration: 30s}
        """,
        "lost",
    )
    lucky = whys(finding)["cluster.brokers=3 topics.orders.replication_factor=3"]
    assert lucky == "only moves the replicas out of the fault's way"
    assert "topics.orders.assignment=[[1,3,2],[2,1,3]]" in sets(finding)[0]


def test_a_step_that_is_the_incident_is_not_edited_and_a_loss_made_visible_says_so():
    result = explained("acks-zero")
    (cure,) = only(result, "lost")["cures"]
    assert cure["set"] == ["producers.app.config.acks=all"]
    assert "only turns lost records into failed ones" in cure["text"]
    assert cure["costs"].items() >= {"failed": [0, 10], "acked": [30, 20]}.items()


def test_a_loss_that_is_only_put_off_says_so():
    finding = only(explained("unclean-election", "duration=70s"), "lost")
    (cure,) = [c for c in finding["cures"] if c["set"][0].endswith("election.enable=false")]
    assert "no leader, so the loss may yet come" in cure["text"]


def test_failures_that_only_wait_instead_are_not_cured():
    finding = only(
        """
        duration: 40s
        cluster: {brokers: 1}
        topics: {orders: {}}
        producers:
          app: {topics: [orders], config: {delivery.timeout.ms: 5000, request.timeout.ms: 2000}}
        timeline: [{at: 5s, action: isolate, target: app}]
        """,
        "failed",
    )
    assert finding["cures"] == []
    why = whys(finding)["producers.app.config.delivery.timeout.ms=60000"]
    assert why == "only hides it: no more records are delivered"


def test_a_redelivery_that_only_comes_after_the_end_is_not_cured():
    finding = only(
        """
        duration: 50s
        cluster: {brokers: 1}
        topics: {orders: {}}
        producers: {app: {topics: [orders], limit: 15}}
        consumers:
          worker:
            topics: [orders]
            instances: 2
            commit_every: 10
            config: {auto.offset.reset: earliest, session.timeout.ms: 10000}
        timeline: [{at: 20s, action: freeze, target: worker-1}]
        """,
        "redelivered",
    )
    assert sets(finding) == [["consumers.worker.commit_every=1"]]
    assert "only puts it off" in whys(finding)["consumers.worker.config.session.timeout.ms=60000"]


def test_a_slow_group_gets_consumers_and_partitions_and_is_told_what_retention_only_keeps():
    finding = only(
        """
        duration: 100s
        cluster: {brokers: 1, config: {log.retention.check.interval.ms: 5000}}
        topics: {orders: {config: {retention.bytes: 2000, segment.bytes: 1000}}}
        producers: {app: {topics: [orders], rate: 3, keys: 40}}
        consumers:
          worker:
            topics: [orders]
            interval: 1s
            config: {auto.offset.reset: earliest, max.partition.fetch.bytes: 500}
        """,
        "skipped",
    )
    assert finding["causes"] == []
    texts = {cure["set"][-1]: cure["text"] for cure in finding["cures"]}
    assert "enough consumers" in texts["topics.orders.partitions=4"]
    assert "more records unprocessed" in texts["topics.orders.config.retention.bytes=-1"]


def test_a_shorter_session_comes_with_its_heartbeat_and_the_brokers_bound():
    finding = only(
        """
        duration: 130s
        cluster: {brokers: 1, config: {group.min.session.timeout.ms: 60000}}
        topics: {orders: {partitions: 2}}
        producers: {app: {topics: [orders], keys: 10}}
        consumers:
          worker:
            topics: [orders]
            instances: 2
            config:
              session.timeout.ms: 100000
              heartbeat.interval.ms: 15000
              auto.offset.reset: earliest
        timeline: [{at: 12s, action: crash, target: worker-1}]
        """,
        "stalled",
    )
    assert sets(finding) == [
        [
            "consumers.worker.config.session.timeout.ms=10000",
            "consumers.worker.config.heartbeat.interval.ms=3333",
            "cluster.config.group.min.session.timeout.ms=10000",
        ]
    ]


def test_a_group_that_cannot_start_is_cured_of_what_stops_it():
    scenario = {
        "duration": 90,
        "cluster": {"brokers": 1},
        "topics": {"orders": {}},
        "producers": {"app": {"topics": ["orders"]}},
        "consumers": {
            "a": {"topics": ["orders"], "config": {"auto.offset.reset": "none"}},
            "b": {
                "topics": ["orders"],
                "config": {"auto.offset.reset": "earliest", "session.timeout.ms": 4000},
            },
        },
    }
    promises_hold(scenario, result := explained(scenario))
    assert sets(only(result, "stalled", group="a")) == [
        ["consumers.a.config.auto.offset.reset=earliest"]
    ]
    assert sets(only(result, "stalled", group="b")) == [
        ["cluster.config.group.min.session.timeout.ms=4000"]
    ]


def test_a_minimum_of_every_replica_is_lowered_by_one():
    finding = only(
        """
        duration: 20s
        cluster: {brokers: 3, config: {min.insync.replicas: 3}}
        topics: {orders: {assignment: [[1, 2, 3]]}}
        producers: {app: {topics: [orders]}}
        timeline: [{at: 5s, action: stop, target: broker-3}]
        """,
        "unwritable",
    )
    assert sets(finding)[0] == ["topics.orders.config.min.insync.replicas=2"]


def test_a_cure_says_what_it_gives_up_where_no_figure_shows_it():
    (cure,) = only(
        """
        duration: 5s
        cluster: {brokers: 1}
        topics: {orders: {config: {cleanup.policy: compact}}}
        producers: {app: {topics: [orders]}}
        """,
        "failed",
    )["cures"]
    assert (cure["set"], cure["costs"]) == (["topics.orders.config.cleanup.policy=delete"], {})
    assert "no longer keeps the newest record" in cure["text"]


def test_fencing_nobody_does_not_cure_an_outage():
    finding = only(
        """
        duration: 45s
        cluster: {brokers: 1}
        topics: {orders: {}}
        producers: {app: {topics: [orders]}}
        timeline: [{at: 5s, action: freeze, target: brokers, duration: 30s}]
        """,
        "leaderless",
    )
    assert finding["cures"] == []
    why = whys(finding)["cluster.config.broker.session.timeout.ms=60000"]
    assert why == "only hides it: writes wait just as long"


def test_a_stall_that_a_trickle_of_records_keeps_from_being_reported_is_not_cured():
    finding = only(
        """
        duration: 130s
        cluster: {brokers: 1}
        topics: {orders: {}}
        producers: {app: {topics: [orders], rate: 2}}
        consumers:
          worker:
            topics: [orders]
            commit_every: 1
            config:
              auto.offset.reset: earliest
              max.poll.interval.ms: 30000
              default.api.timeout.ms: 40000
        timeline: [{at: 20s, action: crash, target: controllers}]
        """,
        "stalled",
    )
    why = whys(finding)["consumers.worker.config.max.poll.interval.ms=300000"]
    assert why == "only hides it: the records are processed no sooner"


def test_having_no_leader_is_cured_even_if_no_write_had_to_wait():
    finding = only(
        """
        duration: 30s
        cluster: {brokers: 1}
        topics: {orders: {}}
        producers: {app: {topics: [orders]}}
        timeline: [{at: 5s, action: isolate, target: controller-1, from: servers, duration: 10.4s}]
        """,
        "leaderless",
    )
    assert ["cluster.controllers=3"] in sets(finding)


def test_the_consumer_protocol_is_offered_without_the_settings_that_it_refuses():
    finding = only(
        """
        duration: 100s
        cluster: {brokers: 1}
        topics: {clicks: {partitions: 2}, reports: {}}
        producers: {site: {topics: [clicks], rate: 1, keys: [bob, alice]}}
        consumers:
          fast: {topics: [clicks], group: app, config: {session.timeout.ms: 30000}}
          slow: {topics: [reports], group: app, interval: 80s}
          newcomer: {topics: [clicks], group: app, start: 15s}
        timeline: [{at: 10s, action: produce, topic: reports, value: yearly}]
        """,
        "stalled",
    )
    expected = {
        f"consumers.{name}.config.group.protocol=consumer" for name in ("fast", "slow", "newcomer")
    }
    assert expected | {"consumers.fast.config.session.timeout.ms=null"} in map(set, sets(finding))


def test_a_shorter_session_under_the_consumer_protocol_is_the_groups_and_needs_the_brokers_leave():
    finding = only(
        """
        duration: 90s
        cluster: {brokers: 1}
        topics: {orders: {partitions: 2}}
        producers: {app: {topics: [orders], rate: 1, keys: [bob, alice]}}
        consumers: {worker: {topics: [orders], instances: 2, config: {group.protocol: consumer}}}
        groups: {worker: {config: {consumer.session.timeout.ms: 60000}}}
        timeline: [{at: 16s, action: crash, target: worker-1}]
        """,
        "stalled",
    )
    assert [
        "groups.worker.config.consumer.session.timeout.ms=15000",
        "cluster.config.group.consumer.min.session.timeout.ms=15000",
    ] in sets(finding)
