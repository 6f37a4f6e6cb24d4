"""The row about what clients suffer: writes that cannot be made, and groups that stand still."""

from dashboards.panels import Panel, graph, timeline, web_view
from dashboards.promql import GROUPS, PARTITIONS, TOPICS, by_topic, or_zero, series, total


def _time_spent(title: str, state: str, description: str) -> Panel:
    return graph(
        title,
        f"{description} Simulated time so far, for the topic's worst partition.",
        {"{{topic}}": series(f"kafkasim_partition_{state}_seconds_total", "topic", TOPICS)},
        unit="s",
        harm=True,
    ).axis_soft_max(10)


def _of_groups(metric: str) -> str:
    return series(metric, "consumergroup", GROUPS)


def harm() -> list[Panel]:
    failed = series("kafkasim_records_failed_total", "producer, error")
    return [
        timeline(
            "Writable",
            "Whether an acks=all write from the scenario's clients could be acknowledged. "
            "Unlike Kafka's own metrics, this sees a dead leader and a cut-off zone at once.",
            {
                "{{topic}}/{{partition}}": by_topic(
                    series("kafkasim_partition_unwritable", PARTITIONS, TOPICS)
                )
            },
            {0: ("writable", "green"), 1: ("unwritable", "red")},
            of="partitions",
            width=24,
            height=9,
            per_page=12,
        ).links([web_view("See why in the web view")]),
        _time_spent("Time unwritable", "unwritable", "No acks=all write could be acknowledged."),
        _time_spent("Time under min ISR", "under_min_isr", "Too few replicas were in sync."),
        _time_spent("Time under-replicated", "under_replicated", "A replica was out of sync."),
        graph(
            "Group pauses",
            "The longest that one partition has had records waiting and made no progress, "
            "in simulated time: the pause going on now, and the longest so far.",
            {
                "{{consumergroup}} longest": _of_groups("kafkasim_group_longest_pause_seconds"),
                "{{consumergroup}} now": _of_groups("kafkasim_group_pause_seconds"),
            },
            unit="s",
            harm=True,
        ).axis_soft_max(10),
        graph(
            "Peak lag",
            "The most records that each group has been behind, between two scrapes too.",
            {"{{consumergroup}}": _of_groups("kafkasim_group_peak_lag_records")},
            steps=True,
            harm=True,
        ),
        graph(
            "Why sends failed",
            "Records that a producer has given up on, by the error that it met.",
            {"any error": or_zero(total(failed)), "{{producer}} {{error}}": failed},
            steps=True,
            harm=True,
        ),
    ]
