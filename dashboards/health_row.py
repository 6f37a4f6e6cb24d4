"""The tiles at the top, which cover the whole cluster whatever topics and groups are picked."""

from dashboards.panels import Panel, Steps, number
from dashboards.promql import PARTITIONS, leaders, or_zero, per_second, rate, series, total

RED_IF_ANY: Steps = {None: "green", 1: "red"}
ORANGE_IF_ANY: Steps = {None: "green", 1: "orange"}

FAULTS_IN_FORCE = or_zero(f"count({series('kafkasim_fault_active', 'id')})")
FIRING = 'max by (alertname) (ALERTS{alertstate="firing"})'
ALERTS_FIRING = or_zero(f"count({FIRING})")


def health() -> list[Panel]:
    return [*_cluster(), *_clients(), *_run()]


def _cluster() -> list[Panel]:
    brokers_up = series("kafkasim_node_up", "node", 'role="broker"')
    active = series("kafka_controller_kafkacontroller_activecontrollercount", "node")
    under_replicated = series("kafka_topic_partition_under_replicated_partition", PARTITIONS)
    under_min_isr = series("kafka_cluster_partition_underminisr", PARTITIONS)
    live_brokers = f"count({series('kafka_server_replicamanager_leadercount', 'node')})"
    return [
        number(
            "Simulator",
            "Down means that Prometheus gets no answer from it, so the other tiles know nothing.",
            f"1 + {series('kafkasim_clock_paused')} or vector(0)",
            colours={None: "red"},
            names={0: ("down", "red"), 1: ("running", "green"), 2: ("paused", "orange")},
        ),
        number(
            "Brokers down",
            "Brokers whose process is gone. Kafka notices only when their sessions expire.",
            total(f"1 - {brokers_up}"),
            colours=RED_IF_ANY,
        ),
        number(
            "Active controllers",
            "Should be 1. With none, leaders carry on but no new one can be elected. "
            "With more, one has been replaced and does not know it.",
            or_zero(total(active)),
            colours={None: "red", 1: "green", 2: "red"},
        ),
        number(
            "Offline partitions",
            "Partitions with no leader. They can be neither written nor read.",
            or_zero(total(f"{leaders()} == bool -1")),
            colours=RED_IF_ANY,
        ),
        number(
            "Under-replicated",
            "Partitions with a replica outside the in-sync set (ISR).",
            or_zero(total(under_replicated)),
            colours=ORANGE_IF_ANY,
        ),
        number(
            "Under min ISR",
            "Partitions whose leader refuses acks=all writes, as too few replicas are in sync. "
            "The brokers report this, so there is no data while all of them are down.",
            f"{total(under_min_isr)} or 0 * {live_brokers}",
            colours=RED_IF_ANY,
        ),
    ]


def _clients() -> list[Panel]:
    acked = rate("kafkasim_records_total", "producer", 'outcome="acked"')
    processed = rate("kafkasim_group_records_processed_total", "consumergroup")
    return [
        number(
            "Unwritable partitions",
            "Partitions where no acks=all write from the scenario's clients could be acknowledged.",
            or_zero(total(series("kafkasim_partition_unwritable", PARTITIONS))),
            colours=RED_IF_ANY,
        ),
        number(
            "Records acked",
            "Records acknowledged to all producers, for each simulated second.",
            per_second(or_zero(total(acked))),
            unit="recps",
        ),
        number(
            "Records lost",
            "Records that were acknowledged and are no longer in their partition.",
            series("kafkasim_records_harmed", "", 'outcome="lost"'),
            colours=RED_IF_ANY,
        ),
        number(
            "Records failed",
            "Records that a producer has given up on since the scenario began.",
            or_zero(total(series("kafkasim_records_total", "producer", 'outcome="failed"'))),
            colours=RED_IF_ANY,
        ),
        number(
            "Records consumed",
            "Records processed by all consumer groups, for each simulated second.",
            per_second(or_zero(total(processed))),
            unit="recps",
        ),
        number(
            "Worst lag",
            "How far the slowest consumer group is behind, in simulated time.",
            or_zero(series("kafkasim_group_lag_seconds")),
            colours={None: "green", 30: "orange"},
            unit="s",
        ),
        number(
            "Worst pause",
            "How long a group has now made no progress on a partition that has records waiting.",
            or_zero(series("kafkasim_group_pause_seconds")),
            colours={None: "green", 30: "orange"},
            unit="s",
        ),
    ]


def _run() -> list[Panel]:
    return [
        number(
            "Faults in force",
            "Faults that have not ended or been healed. The Faults panel below names them.",
            FAULTS_IN_FORCE,
            colours=ORANGE_IF_ANY,
        ),
        number(
            "Alerts firing",
            "Of the alert rules that this Prometheus has loaded. The Alerts panel names them.",
            ALERTS_FIRING,
            colours=RED_IF_ANY,
        ),
        number(
            "Violations",
            "Kafka guarantees that the simulator broke. Any is a bug in kafkasim.",
            series("kafkasim_violations_total"),
            colours=RED_IF_ANY,
        ),
        number(
            "Simulated time",
            "Time since the scenario began. The graphs' time axis is the wall clock.",
            series("kafkasim_clock_seconds_total"),
            unit="dthms",
        ),
        number(
            "Speed",
            "Simulated seconds for each real second, as reached.",
            f"{series('kafkasim_clock_actual_speed')} * (1 - {series('kafkasim_clock_paused')})",
            unit="suffix:x",
        ).decimals(2),
    ]
