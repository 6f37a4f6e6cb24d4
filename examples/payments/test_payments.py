"""Run with `pytest examples/payments`, with kafkasim and confluent-kafka installed."""

import pytest
from payments import Till, read_balances

SCENARIO = {
    "cluster": {"brokers": 3, "config": {"min.insync.replicas": 2}},
    "topics": {"payments": {"assignment": [[1, 2, 3]]}},
}
pytestmark = pytest.mark.kafkasim(SCENARIO, fast_timers=True)


def test_no_payment_is_lost_or_doubled_when_the_leader_crashes(kafkasim_cluster):
    till = Till(kafkasim_cluster.bootstrap_servers)
    till.pay("ada", 100)

    kafkasim_cluster.apply("crash", "leader:payments/0")
    till.pay("ada", 20)  # This waits for the election.

    assert read_balances(kafkasim_cluster.bootstrap_servers) == {"ada": 120}
    report = kafkasim_cluster.report()
    assert report["partitions"]["payments/0"]["leader"] == 2
    assert report["records"]["lost"] == report["records"]["duplicated"] == 0


def test_acks_1_loses_a_payment_that_only_the_leader_had(kafkasim_cluster):
    till = Till(kafkasim_cluster.bootstrap_servers, acks="1")
    till.pay("ada", 100)
    kafkasim_cluster.wait_until(lambda r: r["partitions"]["payments/0"]["high_watermark"] == 1)

    kafkasim_cluster.apply("isolate", "broker-1", from_=["broker-2", "broker-3"])
    till.pay("ada", 20)  # Acknowledged, and not replicated.
    kafkasim_cluster.apply("crash", "broker-1")

    kafkasim_cluster.wait_until(lambda report: report["records"]["lost"] == 1)
    assert read_balances(kafkasim_cluster.bootstrap_servers) == {"ada": 100}
