"""The rows about records: how many flow, how fast, and what becomes of them."""

from dashboards.panels import Panel, graph, timeline
from dashboards.promql import GROUPS, TOPICS, group_state, per_second, percentiles

GROUP = "{{consumergroup}}"
RECORD_RATE = "recps"

GROUP_STATE_COLOURS = {
    "Empty": "gray",
    "PreparingRebalance": "orange",
    "CompletingRebalance": "yellow",
    "Stable": "green",
}


def _broker_rate(name: str, by: str) -> str:
    return per_second(f"kafka_server_brokertopicmetrics_{name}_total{{{TOPICS}}}", by)


def _producer_rate(outcome: str) -> str:
    return per_second(f'kafkasim_records_total{{outcome="{outcome}"}}', "producer")


def _harmed(*outcomes: str) -> dict[str, str]:
    return {outcome: f'kafkasim_records_harmed{{outcome="{outcome}"}}' for outcome in outcomes}


def throughput() -> list[Panel]:
    processed = f"kafkasim_group_records_processed_total{{{GROUPS}}}"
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
            {GROUP: per_second(processed, "consumergroup")},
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
            "Failed requests",
            "Requests that a broker answered with an error, for each simulated second.",
            {
                "{{node}} produce": _broker_rate("failedproducerequests", "node"),
                "{{node}} fetch": _broker_rate("failedfetchrequests", "node"),
            },
            unit="reqps",
            width=12,
        ).axis_soft_max(1),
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
            percentiles(f"kafkasim_end_to_end_latency_seconds_bucket{{{GROUPS}}}", "consumergroup"),
            unit="s",
        ),
        graph(
            "Records awaiting acknowledgement",
            "Sent, and neither acknowledged nor failed. These pile up while a leader is away.",
            {"{{producer}}": "kafkasim_records_pending"},
        ),
    ]


def lag() -> list[Panel]:
    return [
        graph(
            "Lag in records",
            "High watermark minus committed offset. Periodic commits make it a sawtooth.",
            {GROUP: f"kafkasim_group_lag_records{{{GROUPS}}}"},
        ),
        graph(
            "Lag in time",
            "The same lag, in simulated time.",
            {GROUP: f"kafkasim_group_lag_seconds{{{GROUPS}}}"},
            unit="s",
        ),
        graph(
            "Lag on each partition",
            "From the first commit on. One line above the rest is a hot key or a stuck consumer.",
            {
                GROUP + " {{topic}}/{{partition}}": (
                    f"kafka_consumergroup_lag{{{GROUPS},{TOPICS}}} >= 0"
                )
            },
        ),
    ]


def rebalances() -> list[Panel]:
    return [
        timeline(
            "Group state",
            "A rebalance that fits between two scrapes shows only in the count beside this.",
            {GROUP: group_state(list(GROUP_STATE_COLOURS))},
            dict(enumerate(GROUP_STATE_COLOURS.items(), 1)),
        ),
        graph(
            "Rebalances so far",
            "A staircase that keeps climbing is a group that cannot settle.",
            {GROUP: f"kafkasim_group_rebalances_total{{{GROUPS}}}"},
            steps=True,
            width=6,
        ),
        graph(
            "Members",
            "A crashed consumer stays a member until its session expires.",
            {GROUP: f"kafka_consumergroup_members{{{GROUPS}}}"},
            steps=True,
            width=6,
        ),
    ]


def delivery() -> list[Panel]:
    return [
        graph(
            "Lost and skipped",
            "Lost: acknowledged, then gone from the log. Skipped: passed by a group unprocessed.",
            _harmed("lost", "skipped"),
            steps=True,
            width=6,
        ),
        graph(
            "Duplicated and reordered",
            "Stored twice, or after a later record: what retries do without idempotence.",
            _harmed("duplicated", "reordered"),
            steps=True,
            width=6,
        ),
        graph(
            "Redelivered",
            "Processed again by a group, because the first time was never committed.",
            _harmed("redelivered"),
            steps=True,
            width=6,
        ),
        graph(
            "Failed",
            "Records that a producer gave up on. Unlike with lost ones, the application was told.",
            {"{{producer}}": 'kafkasim_records_total{outcome="failed"}'},
            steps=True,
            width=6,
        ),
    ]
