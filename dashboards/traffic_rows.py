"""The rows about records: how many flow, how fast, and what becomes of them."""

from dashboards.panels import GREY, Panel, graph, timeline
from dashboards.promql import (
    GROUPS,
    PARTITIONS,
    TOPICS,
    group_state,
    per_second,
    percentiles,
    rate,
    series,
    total,
)

GROUP = "{{consumergroup}}"
RECORD_RATE = "recps"

GROUP_STATE_COLOURS = {
    "Empty": GREY,
    "PreparingRebalance": "orange",
    "CompletingRebalance": "yellow",
    "Stable": "green",
    # With group.protocol=consumer:
    "Assigning": "orange",
    "Reconciling": "yellow",
}


def _broker_rate(name: str, by: str) -> str:
    rates = rate(f"kafka_server_brokertopicmetrics_{name}_total", "node, topic", TOPICS)
    return per_second(total(rates, by))


def _producer_rate(outcome: str) -> str:
    return per_second(rate("kafkasim_records_total", "producer", f'outcome="{outcome}"'))


def _harmed(*outcomes: str) -> dict[str, str]:
    return {o: series("kafkasim_records_harmed", "", f'outcome="{o}"') for o in outcomes}


def _of_groups(metric: str) -> dict[str, str]:
    return {GROUP: series(metric, "consumergroup", GROUPS)}


def throughput() -> list[Panel]:
    processed = rate("kafkasim_group_records_processed_total", "consumergroup", GROUPS)
    return [
        graph(
            "Records produced",
            "For each simulated second. The lines part while a producer waits for a leader.",
            {
                "{{producer}} sent": _producer_rate("sent"),
                "{{producer}} acked": _producer_rate("acked"),
            },
            unit=RECORD_RATE,
        ),
        graph(
            "Records into each broker",
            "Records from producers, for each simulated second. The load follows the leaders.",
            {"{{node}}": _broker_rate("messagesin", "node")},
            unit=RECORD_RATE,
        ),
        graph(
            "Records processed",
            "By each consumer group, for each simulated second.",
            {GROUP: per_second(processed)},
            unit=RECORD_RATE,
        ),
        graph(
            "Bytes in and out",
            "From producers and to consumers, for each simulated second.",
            {
                "{{topic}} in": _broker_rate("bytesin", "topic"),
                "{{topic}} out": _broker_rate("bytesout", "topic"),
            },
            unit="Bps",
            width=12,
        ),
        graph(
            "Failed produce requests",
            "Appends that a broker refused, as for too few in-sync replicas, for each simulated "
            "second. Kafka leaves out those that time out or go to the wrong broker.",
            {"{{node}}": _broker_rate("failedproducerequests", "node")},
            unit="reqps",
            harm=True,
            width=12,
        ),
    ]


def latency() -> list[Panel]:
    return [
        graph(
            "Produce latency",
            "Simulated time from sending a record to its acknowledgement, retries included.",
            percentiles("kafkasim_produce_latency_seconds_bucket", "producer"),
            unit="s",
        ),
        graph(
            "End-to-end latency",
            "Simulated time from sending a record until a group has processed it.",
            percentiles("kafkasim_end_to_end_latency_seconds_bucket", "consumergroup", GROUPS),
            unit="s",
        ),
        graph(
            "Records awaiting acknowledgement",
            "Sent, and neither acknowledged nor failed. These pile up while a leader is away.",
            {"{{producer}}": series("kafkasim_records_pending", "producer")},
        ),
    ]


def lag() -> list[Panel]:
    each = series("kafka_consumergroup_lag", f"consumergroup, {PARTITIONS}", GROUPS, TOPICS)
    return [
        graph(
            "Lag in records",
            "High watermark minus committed offset. Periodic commits make it a sawtooth.",
            _of_groups("kafkasim_group_lag_records"),
        ),
        graph(
            "Lag in time",
            "The same lag, in simulated time.",
            _of_groups("kafkasim_group_lag_seconds"),
            unit="s",
        ),
        graph(
            "Lag on each partition",
            "From the first commit on. One line above the rest is a hot key or a stuck consumer.",
            {GROUP + " {{topic}}/{{partition}}": f"{each} >= 0"},
        ),
    ]


def rebalances() -> list[Panel]:
    return [
        timeline(
            "Group state",
            "A rebalance that fits between two scrapes shows only in the count beside this.",
            {GROUP: group_state(list(GROUP_STATE_COLOURS))},
            dict(enumerate([("other", "purple"), *GROUP_STATE_COLOURS.items()])),
            of="consumer groups",
            height=7,
        ),
        graph(
            "Rebalances so far",
            "A staircase that keeps climbing is a group that cannot settle.",
            _of_groups("kafkasim_group_rebalances_total"),
            steps=True,
            width=6,
        ),
        graph(
            "Members",
            "A crashed consumer stays a member until its session expires.",
            _of_groups("kafka_consumergroup_members"),
            steps=True,
            width=6,
        ),
        timeline(
            "Coordinators",
            "The node that coordinates each group. In a gap, it can neither commit nor rebalance.",
            {
                GROUP + " on {{node}}": series(
                    "kafkasim_group_coordinator", "consumergroup, node", GROUPS
                )
            },
            {1: ("coordinates", "green")},
            of="coordinators",
            width=24,
        ),
    ]


def delivery() -> list[Panel]:
    return [
        graph(
            "Lost and skipped",
            "Lost: acknowledged, then gone from the log. Skipped: passed by a group unprocessed.",
            _harmed("skipped", "lost"),
            steps=True,
            harm=True,
            width=6,
        ),
        graph(
            "Duplicated and reordered",
            "Stored twice, or after a later record: what retries do without idempotence.",
            _harmed("duplicated", "reordered"),
            steps=True,
            harm=True,
            width=6,
        ),
        graph(
            "Redelivered",
            "Processed again by a group, because the first time was never committed.",
            _harmed("redelivered"),
            steps=True,
            harm=True,
            width=6,
        ),
        graph(
            "Failed",
            "Records that a producer gave up on. Unlike with lost ones, the application was told.",
            {"{{producer}}": series("kafkasim_records_total", "producer", 'outcome="failed"')},
            steps=True,
            harm=True,
            width=6,
        ),
    ]
