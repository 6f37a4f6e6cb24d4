"""One run, in which broker-2 is down from 20 s to 80 s, under many rules at once."""

import pytest

from kafkasim.errors import InputError
from kafkasim.metrics.labels import Labels
from kafkasim.spec.loader import load_scenario

ODD = 'a"} 1, {é\\💥 #\ufffd'
SCENARIO = {
    "duration": "2m",
    "cluster": {"brokers": 2},
    "topics": {"orders": {"assignment": [[1, 2]]}, "single": {"assignment": [[2]]}},
    "consumers": {ODD: {"topics": ["orders"]}},
    "timeline": [{"at": 20, "action": "crash", "target": "broker-2", "duration": 60}],
}
RULES = r"""
groups:
- name: fast
  rules:
  - {alert: Down, expr: up == 0}
  - {alert: Waits, expr: up == 0, for: 30s}
  - {alert: Lingers, expr: up == 0, keep_firing_for: 20s}
  - {alert: TooPatient, expr: up == 0, for: 15m}
  - {alert: Unfinished, expr: kafkasim_clock_seconds_total >= 100}
  - {alert: Stale, expr: 'absent(kafka_server_replicamanager_leadercount{node="broker-2"})'}
  - {alert: MinusOne, expr: kafka_topic_partition_leader == -1}
  - {alert: NoLeader, expr: kafka_topic_partition_replicas unless kafka_topic_partition_leader}
  - {alert: Twin, expr: up == 0, for: 10s}
  - {alert: Twin, expr: up == 0, for: 20s}
  - {alert: OnRecorded, expr: slow:down > 0}
  - {alert: OnAlert, expr: 'count(ALERTS{alertname="Slow",alertstate="firing"})'}
  - {alert: ByPattern, expr: '{__name__=~`kafka_broker\w`} < 2'}
  - alert: Templates
    expr: kafkasim_node_up{role="broker"} == 0
    labels: {who: "{{ $labels.node | toUpper }}"}
    annotations:
      summary: "{{ $labels.node }} is at {{ $value }}\n\"é\""
      empty: "{{ $labels.pod }}"
  - {alert: Odd, expr: kafka_consumergroup_members > 0}

  - {alert: Misspelt, expr: kafka_consumergroup_lags > 0}
  - {alert: NoSeries, expr: kafkasim_records_total > 0}
  - {alert: Either, expr: jvm_threads > 0 or up == 0}
  - {alert: QuietEither, expr: jvm_threads > 0 or up == 2}
  - {alert: QuietUnless, expr: up == 2 unless jvm_threads}
  - {alert: Label, expr: 'kafka_topic_partitions{topc="orders"}'}
  - {alert: Strimzi, expr: 'up{namespace=~".+"}'}
  - {alert: LabelNotNeeded, expr: 'up{namespace!="test",zone=~".*"} == 2'}
  - {alert: Value, expr: 'up{job="kafka"} == 0'}
  - {record: heap:used, expr: sum(jvm_memory_used_bytes)}
  - {alert: ThroughRecord, expr: heap:used > 0}
  - {alert: LabelSummedAway, expr: 'slow:down{node="broker-2"} > 0'}
  - {alert: Standing, expr: kafka_topic_partition_replicas < 3, for: 7s}
  - {alert: Heartbeat, expr: vector(1)}
  - {alert: AbsentHere, expr: absent(container_last_seen)}
- name: slow
  interval: 18s
  rules:
  - {record: slow:down, expr: count(up == 0)}
  - {alert: Slow, expr: up == 0, for: 10s}
- name: late
  query_offset: 10s
  rules:
  - {alert: Late, expr: up == 0}
"""


@pytest.fixture(scope="module")
def found(try_rules):
    return try_rules(SCENARIO, RULES)


@pytest.fixture(scope="module")
def alerts(found):
    return {alert["name"]: alert for alert in found["alerts"]}


def times(periods):
    return [(period["from"], period["to"]) for period in periods]


@pytest.mark.parametrize(
    ("name", "fired"),
    [
        ("Down", [(20, 80)]),
        ("Waits", [(50, 80)]),
        ("Lingers", [(20, 100)]),
        ("TooPatient", []),
        ("Unfinished", [(100, 120)]),
        ("Stale", [(20, 80)]),
        ("MinusOne", []),
        ("NoLeader", [(30, 85)]),
        ("Slow", [(54, 90)]),
        ("OnRecorded", [(40, 90)]),
        ("OnAlert", [(55, 90)]),
        ("ByPattern", [(30, 85)]),
        ("Late", [(30, 90)]),
        ("Either", [(20, 80)]),
    ],
)
def test_when_a_rule_fires(alerts, name, fired):
    assert times(alerts[name]["fired"]) == fired


def test_rules_of_one_name_stay_apart(found):
    twins = [times(alert["fired"]) for alert in found["alerts"] if alert["name"] == "Twin"]
    assert twins == [[(30, 80)], [(40, 80)]]


def test_pending_lists_only_what_never_fired(alerts):
    assert (times(alerts["TooPatient"]["pending"]), alerts["Waits"]["pending"]) == ([(20, 80)], [])
    assert [alerts[name]["fired"][0]["ended"] for name in ("Down", "Unfinished")] == [True, False]


def test_labels_and_annotations_are_what_prometheus_would_send(alerts):
    (down,) = alerts["Down"]["fired"]
    assert down["labels"] == {"instance": "broker-2", "job": "nodes", "node": "broker-2"}
    (templated,) = alerts["Templates"]["fired"]
    assert templated["labels"]["who"] == "BROKER-2"
    assert templated["annotations"]["summary"] == 'broker-2 is at 0\n"é"'
    assert alerts["Templates"]["empty_labels"] == ["pod"]
    assert alerts["Odd"]["fired"][0]["labels"]["consumergroup"] == ODD


@pytest.mark.parametrize(
    ("name", "can_fire", "metrics", "labels", "note"),
    [
        ("Down", True, [], [], ""),
        ("Misspelt", False, ["kafka_consumergroup_lags"], [], "mean kafka_consumergroup_lag?"),
        ("NoSeries", True, [], [], "No series matches kafkasim_records_total."),
        ("QuietEither", True, ["jvm_threads"], [], "There is no metric jvm_threads."),
        ("QuietUnless", True, ["jvm_threads"], [], "There is no metric jvm_threads."),
        ("Label", False, [], ["topc"], "Did you mean topic?"),
        ("Strimzi", False, [], ["namespace"], "--labels strimzi adds it."),
        ("LabelNotNeeded", True, [], [], ""),
        ("Value", True, [], [], "The run's series have job kafkasim and nodes."),
        ("ThroughRecord", False, ["jvm_memory_used_bytes"], [], "jvm_memory_used_bytes."),
        ("LabelSummedAway", False, [], ["node"], "There is no label node on slow:down."),
    ],
)
def test_what_a_rule_names_and_the_run_lacks(alerts, name, can_fire, metrics, labels, note):
    alert = alerts[name]
    assert [alert[k] for k in ("can_fire", "missing_metrics", "missing_labels")] == [
        can_fire,
        metrics,
        labels,
    ]
    assert len(alert["notes"]) == bool(note) and note in "".join(alert["notes"])


def test_an_alert_that_sees_nothing_of_the_cluster_covers_no_harm(found, alerts):
    assert times(alerts["Heartbeat"]["fired"]) == times(alerts["AbsentHere"]["fired"]) == [(0, 120)]
    covering = {name for harm in found["harm"] for name in harm["alerts"]}
    assert {"Down", "Stale", "OnRecorded"} <= covering
    assert not {"Heartbeat", "AbsentHere", "Unfinished", "Standing"} & covering
    assert [alerts[name]["fired"][0]["standing"] for name in ("Standing", "Down")] == [True, False]


@pytest.mark.slow
def test_a_template_can_query_a_metric_that_no_expression_names(try_rules):
    summary = '{{ query "kafka_brokers" | first | value }}'
    rule = f"- {{alert: A, expr: up == 0, annotations: {{summary: '{summary}'}}}}"
    (alert,) = try_rules(SCENARIO | {"duration": 20}, rule)["alerts"]
    assert alert["fired"][0]["annotations"] == {"summary": "2"}


def test_targets_take_strimzis_labels_and_the_operators_own(try_rules):
    rule = """- {alert: A, expr: 'up{job="kafka",kubernetes_pod_name=~".+-kafka-[0-9]+"} == 0'}"""
    (alert,) = try_rules(SCENARIO | {"duration": 30}, rule, Labels.STRIMZI, job="kafka")["alerts"]
    assert [period["labels"]["pod"] for period in alert["fired"]] == ["kafkasim-kafka-2"]


@pytest.mark.slow
def test_a_rule_that_fails_to_evaluate_does_not_stop_the_others(try_rules):
    rules = """
    - {alert: A, expr: up == 0}
    - {alert: A, expr: (up == 0) * on (job) up}
    - {alert: A, expr: up == 0, for: 5s}
    """
    first, broken, last = try_rules(SCENARIO | {"duration": 30}, rules)["alerts"]
    assert (times(first["fired"]), times(last["fired"])) == ([(20, 30)], [(25, 30)])
    assert (first["error"], last["error"]) == (None, None)
    assert broken["error"].startswith("its evaluation at 20s failed: found duplicate series")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("expr: sum(up", "could not parse expression"),
        ("expr: up, annotations: {summary: '{{ $foo }}'}", 'undefined variable "\\$foo"'),
    ],
)
def test_promtools_objection_gets_the_rules_file_line_and_name(try_rules, rule, cause):
    with pytest.raises(InputError, match=rf"rules\.yaml, line 2: Bad: .*{cause}"):
        try_rules(SCENARIO, f"- {{alert: Good, expr: up}}\n- {{alert: Bad, {rule}}}")


def test_harm_is_timed_and_told_from_what_is_routine(try_rules):
    scenario = {
        "duration": 200,
        "cluster": {"brokers": 2},
        "topics": {"t": {"assignment": [[1, 2]]}},
        "producers": {"p": {"topics": ["t"], "rate": 1}},
        "consumers": {"g": {"topics": ["t"], "config": {"auto.offset.reset": "earliest"}}},
        "timeline": [
            {"at": 10, "action": "crash", "target": "broker-1", "duration": 20},
            {"at": 100.5, "action": "crash", "target": "g"},
        ],
    }
    harm = try_rules(scenario, "- {alert: Down, expr: up == 0, for: 5s}")["harm"]
    assert [(h["kind"], h["subjects"], h["routine"], h["first_alert_at"]) for h in harm] == [
        ("unwritable", ["t/0"], True, 15),
        ("under_replicated", ["t/0"], True, 15),
        ("stalled", ["g"], False, None),
    ]
    assert times(harm) == [
        pytest.approx(each, abs=1.5) for each in [(10, 19), (19, 30), (101, 200)]
    ]


def test_a_dead_consumer_is_harm_although_its_group_reads_on(try_rules):
    member = {"topics": ["t"], "group": "g", "config": {"group.instance.id": "pod"}}
    scenario = {
        "duration": 60,
        "topics": {"t": {}},
        "consumers": {"old": member, "new": member | {"start": 20}},
    }
    harm = try_rules(scenario, "- {alert: Gone, expr: kafkasim_node_up == 0, for: 25s}")["harm"]
    assert [(h["message"], h["alerts"]) for h in harm] == [("old died of a fatal error", ["Gone"])]
    assert times(harm) == [pytest.approx((21, 60), abs=1.5)]


def test_a_backlog_that_is_worked_off_is_no_harm(try_rules):
    scenario = load_scenario("hot-partition").to_data()
    scenario["producers"]["app"] |= {"rate": 6, "limit": 360}
    rule = "- {alert: Down, expr: up == 0}"
    assert [harm["kind"] for harm in try_rules(scenario, rule)["harm"]] == ["lagging"]
    assert try_rules(scenario | {"duration": 100}, rule)["harm"] == []


@pytest.mark.parametrize(
    ("scenario", "kind", "subject"),
    [("open-transaction", "held_back", "ledger"), ("exactly-once", "doubled", "plain")],
)
@pytest.mark.slow
def test_the_harm_of_transactions_is_told(try_rules, scenario, kind, subject):
    data = load_scenario(scenario).to_data()
    harm = try_rules(data, "- {alert: Down, expr: up == 0, for: 5s}")["harm"]
    assert (kind, [subject]) in [(each["kind"], each["subjects"]) for each in harm]


@pytest.mark.slow
def test_slow_writes_are_harm(try_rules):
    data = load_scenario("slow-disk").to_data()
    (harm,) = try_rules(data, "- {alert: Down, expr: up == 0, for: 5s}")["harm"]
    assert (harm["message"], harm["alerts"]) == ("writes to orders/0 were slow for 35 s", [])
