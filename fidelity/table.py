"""Writes the comparison into docs/fidelity.md."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from fidelity import results
from fidelity.cases import CASES, Case
from fidelity.compare import Comparison
from fidelity.outcome import Outcome
from fidelity.probes.summary import summary
from fidelity.sandbox import ROOT
from fidelity.simulated import processor_seconds

PAGE = ROOT / "docs" / "fidelity.md"


def publish() -> None:
    tables = {"Scenario": "".join(map(row, CASES.values())), **probes()}
    page = PAGE.read_text()
    for first_heading, body in tables.items():
        (old,) = re.findall(rf"^\| {first_heading} \|.*\n(?:\|.*\n)+", page, re.MULTILINE)
        page = page.replace(old, "".join(old.splitlines(keepends=True)[:2]) + body)
    PAGE.write_text(page)


def row(case: Case) -> str:
    real = results.load(case, case.kafka)
    real_time = median(run.wall_seconds for run in real)
    times = f" {real_time:.0f} s | {processor_seconds(case.loaded):.2f} s |\n"
    return findings(case, real, Comparison(case, real)) + times


def probes() -> dict[str, str]:
    """The rows of the probes' tables, by each table's first heading."""
    found = summary()
    return {
        "Also compared": (
            f"| defaults of settings | {found.settings_equal} of {found.settings_compared} |\n"
            f"| answers to requests | {found.requests_equal} of {found.requests_compared} |\n"
        ),
        "Request": "".join(
            f"| {each.label} | `{each.real}` | `{each.simulated}` | {each.cause} |\n"
            for each in found.differences
        ),
    }


def findings(case: Case, real: Sequence[Outcome], comparison: Comparison) -> str:
    """The start of a case's row: all but the times."""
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
