"""What the dashboard's less obvious queries compute, worked out by promtool."""

import json
import subprocess

import pytest

from dashboards.queries import dashboard_queries
from tests.programs import require


@pytest.fixture
def assert_shows(tmp_path):
    def check(title, series, *expected):
        """Given each series' values a second apart, the panel's queries give `expected` at 10s."""
        exprs = [query.expr for query in dashboard_queries() if query.title == title]
        samples = [[{"labels": k, "value": v} for k, v in each.items()] for each in expected]
        test = {
            "interval": "1s",
            "input_series": [{"series": name, "values": v} for name, v in series.items()],
            "promql_expr_test": [
                {"expr": expr, "eval_time": "10s", "exp_samples": given}
                for expr, given in zip(exprs, samples, strict=True)
            ],
        }
        path = tmp_path / "test.yaml"
        path.write_text(json.dumps({"evaluation_interval": "1s", "tests": [test]}))
        subprocess.run([require("promtool"), "test", "rules", path], check=True)

    return check


def test_rates_are_for_each_simulated_second(assert_shows):
    series = {
        "kafkasim_clock_seconds_total": "100+10x10",
        'kafkasim_group_records_processed_total{consumergroup="billing"}': "5000+500x10",
    }
    assert_shows("Records processed", series, {'{consumergroup="billing"}': 50})


def test_rates_leave_a_gap_while_paused(assert_shows):
    series = {
        "kafkasim_clock_seconds_total": "100x10",
        'kafkasim_group_records_processed_total{consumergroup="billing"}': "5000x10",
    }
    assert_shows("Records processed", series, {})


def test_a_node_state_combines_up_frozen_and_fenced(assert_shows):
    series = {
        'kafkasim_node_up{node="broker-1",role="broker"}': "0x10",
        'kafkasim_node_frozen{node="broker-1"}': "0x10",
        'kafkasim_broker_fenced{node="broker-1"}': "1x10",
        'kafkasim_node_up{node="controller-1",role="controller"}': "1x10",
        'kafkasim_node_frozen{node="controller-1"}': "1x10",
        'kafkasim_node_up{node="app",role="producer"}': "1x10",
        'kafkasim_node_frozen{node="app"}': "0x10",
    }
    expected = {'{node="broker-1"}': 4, '{node="controller-1"}': 3}
    assert_shows("Brokers and controllers", series, expected)


def test_a_group_shows_only_its_current_state(assert_shows):
    series = {
        'kafkasim_group_state{consumergroup="billing",state="Empty"}': "0x10",
        'kafkasim_group_state{consumergroup="billing",state="Stable"}': "1x10",
        'kafkasim_group_state{consumergroup="audit",state="PreparingRebalance"}': "1x10",
        'kafkasim_group_state{consumergroup="modern",state="Reconciling"}': "1x10",
        'kafkasim_group_state{consumergroup="odd",state="Unlisted"}': "1x10",
    }
    positions = {"billing": 4, "audit": 2, "modern": 6, "odd": 0}
    expected = {f'{{consumergroup="{group}"}}': n for group, n in positions.items()}
    assert_shows("Group state", series, expected)


def test_a_series_that_two_targets_give_counts_once(assert_shows):
    series = {"kafkasim_clock_seconds_total": "0+1x10"}
    for job in ("kafkasim", "nodes"):
        node = f'job="{job}",node="broker-1"'
        series[f"kafka_controller_kafkacontroller_activecontrollercount{{{node}}}"] = "1x10"
        for topic in ("orders", "clicks"):
            counter = "kafka_server_brokertopicmetrics_messagesin_total"
            series[f'{counter}{{{node},topic="{topic}"}}'] = "0+5x10"
    assert_shows("Active controllers", series, {"{}": 1})
    assert_shows("Records into each broker", series, {'{node="broker-1"}': 10})


def test_failed_sends_are_shown_by_error_beside_their_total(assert_shows):
    series = {
        'kafkasim_records_failed_total{producer="app",error="NOT_ENOUGH_REPLICAS"}': "3x10",
        'kafkasim_records_failed_total{producer="app",error="MESSAGE_TOO_LARGE"}': "4x10",
    }
    each = {
        name.removeprefix("kafkasim_records_failed_total"): int(v[0]) for name, v in series.items()
    }
    assert_shows("Why sends failed", series, {"{}": 7}, each)


def test_a_partition_that_two_brokers_claim_to_lead_counts_once(assert_shows):
    series = {
        f'kafka_cluster_partition_underminisr{{node="{node}",topic="t",partition="0"}}': "1x10"
        for node in ("broker-1", "broker-2")
    }
    assert_shows("Under min ISR", series, {"{}": 1})


def test_a_partition_is_offline_with_a_leader_of_minus_one_or_with_none(assert_shows):
    series = {
        f'kafkasim_partition_leader_epoch{{topic="t",partition="{n}"}}': "3x10" for n in "012"
    }
    series['kafka_topic_partition_leader{topic="t",partition="0"}'] = "0x10"
    series['kafka_topic_partition_leader{topic="t",partition="1"}'] = "-1x10"
    assert_shows("Offline partitions", series, {"{}": 2})
