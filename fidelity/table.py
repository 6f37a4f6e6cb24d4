"""Writes the comparison into docs/fidelity.md."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from fidelity import results
from fidelity.cases import CASES, Case
from fidelity.compare import Comparison
from fidelity.outcome import Outcome
from fidelity.sandbox import ROOT
from fidelity.simulated import wall_seconds

PAGE = ROOT / "docs" / "fidelity.md"
_HEAD = (
    "| Scenario | Real Kafka | kafkasim | Agreement | Kafka's time | kafkasim's |\n"
    "|---|---|---|---|--:|--:|\n"
)


def publish() -> None:
    rows = []
    for case in CASES.values():
        real = results.load(case, case.kafka)
        real_time = median(run.wall_seconds for run in real)
        times = f" {real_time:.0f} s | {wall_seconds(case.loaded):.2f} s |\n"
        rows.append(findings(case, real, Comparison(case, real)) + times)
    table = re.compile(re.escape(_HEAD) + r"(?:\|.*\n)*")
    PAGE.write_text(table.sub(lambda _: _HEAD + "".join(rows), PAGE.read_text()))


def findings(case: Case, real: Sequence[Outcome], comparison: Comparison) -> str:
    """The start of a case's row: all but the wall times."""
    causes = {difference.cause(case) or "**differs**" for difference in comparison.differences()}
    verdict = "; ".join(sorted(causes)) or "agrees"
    return (
        f"| {case.name} | {_quote(case, real)} | {_quote(case, comparison.simulated)} | {verdict} |"
    )


def _quote(case: Case, runs: Sequence[Outcome]) -> str:
    if refusal := runs[0].refused:
        return f"`{refusal}`"
    quoted = []
    for label, field in case.shows.items():
        path, _, at = field.partition("@")
        values = [run.reports[float(at) if at else case.end].get(path) for run in runs]
        quoted.append(f"{label} {_spread(values)}")
    return "; ".join(quoted)


def _spread(values: list[Any]) -> str:
    if all(isinstance(value, dict) for value in values):
        keys = sorted({key for value in values for key in value})
        parts = (f"{key}: {_spread([value.get(key, 0) for value in values])}" for key in keys)
        return ", ".join(parts) or "none"
    if all(isinstance(value, int | float) for value in values):
        low, high = round(min(values)), round(max(values))
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"
    return " or ".join(sorted({_plain(value) for value in values}))


def _plain(value: Any) -> str:
    return ", ".join(map(str, value)) if value and isinstance(value, list) else str(value or "none")
