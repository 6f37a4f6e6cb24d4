"""The row about transactions: what they hold back, what they abort and what processors copy."""

from dashboards.panels import Panel, graph
from dashboards.promql import TOPICS, or_zero, series, total


def _of_topics(metric: str) -> dict[str, str]:
    worst = series(metric, "topic", TOPICS)
    return {"any topic": or_zero(f"max({worst})"), "{{topic}}": worst}


def _of_processors(*outcomes: str) -> dict[str, str]:
    chosen = f'outcome=~"{"|".join(outcomes)}"'
    each = series("kafkasim_processor_records", "processor, outcome", chosen)
    return {"all": or_zero(total(each)), "{{processor}} {{outcome}}": each}


def transactions() -> list[Panel]:
    return [
        graph(
            "Oldest open transaction",
            "Its age in simulated time, for the topic's worst partition. "
            "A read_committed consumer gets nothing that was written after it began.",
            _of_topics("kafkasim_partition_open_transaction_seconds"),
            unit="s",
        ).axis_soft_max(10),
        graph(
            "Held back from readers",
            "Offsets from the last stable offset to the high watermark, "
            "for the topic's worst partition.",
            _of_topics("kafkasim_partition_unstable_offsets"),
            steps=True,
        ),
        graph(
            "Aborted records",
            "Records written in a transaction that was aborted. They are not lost.",
            {"aborted": series("kafkasim_records_aborted")},
            steps=True,
        ),
        graph(
            "Copied by processors",
            "Records of a processor's input that a read_committed reader finds in its output.",
            _of_processors("copied"),
            steps=True,
            width=12,
        ),
        graph(
            "Missing or doubled copies",
            "Records that a processor has committed past and not copied, and extra copies.",
            _of_processors("missing", "duplicated"),
            steps=True,
            harm=True,
            width=12,
        ),
    ]
