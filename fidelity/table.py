"""Writes a row for each case into docs/cases.md, and the figures into docs/fidelity.md."""

import re
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from fidelity import results
from fidelity.cases import CASES, Case
from fidelity.compare import Comparison, Match
from fidelity.hunt import tally
from fidelity.outcome import TIMED, Outcome
from fidelity.probes.summary import summary
from fidelity.sandbox import ROOT
from fidelity.simulated import processor_seconds

CASES_PAGE = ROOT / "docs" / "cases.md"
PAGE = ROOT / "docs" / "fidelity.md"
_AGREES = "agrees"
_TUNED = (
    "[Random scenarios](comparison.md#the-hunt) that led to corrections, each when first played"
)
_FRESH = "**Fresh random scenarios**, each when first played"


def publish(cases: Iterable[Case]) -> None:
    """The rows of other cases stay as they are."""
    rows = published_rows() | {case.name: row(case) for case in cases}
    body = "".join(rows[name] for name in CASES if name in rows)
    CASES_PAGE.write_text(_with_tables(CASES_PAGE.read_text(), {"Scenario": body}))
    PAGE.write_text(_with_tables(PAGE.read_text(), figures()))


def publish_probes() -> None:
    PAGE.write_text(_with_tables(PAGE.read_text(), probes()))


def published_rows() -> dict[str, str]:
    lines = CASES_PAGE.read_text().splitlines(keepends=True)
    return {name: line for line in lines if (name := line[2:].partition(" |")[0]) in CASES}


def row(case: Case) -> str:
    real = results.load(case, case.kafka)
    real_time = median(run.wall_seconds for run in real)
    times = f" {real_time:.0f} s | {processor_seconds(case.loaded):.2f} s |\n"
    return findings(case, real, Comparison(case, real).matches()) + times


def findings(case: Case, real: Sequence[Outcome], matches: Sequence[Match]) -> str:
    """The start of a case's row: all but the times."""
    differences = (difference for match in matches for difference in match.differences)
    causes = {difference.cause(case) or "**differs**" for difference in differences}
    verdict = "; ".join(sorted(causes)).replace("](#", "](fidelity.md#") or _AGREES
    held = {1: "leaders", len(TIMED): "all"}.get(max(len(run.timed) for run in real), "cluster")
    simulated = _quote(case, [match.simulated for match in matches])
    return (
        f"| {case.name} | {len(real)} | {held} | {_quote(case, real)} | {simulated} | {verdict} |"
    )


def figures() -> dict[str, str]:
    """The rows of the table that opens the manual's page, by its first heading."""
    verdicts = [line.split(" | ")[5] for line in published_rows().values()]
    rows = {"[Recorded cases](cases.md)": f"{verdicts.count(_AGREES)} of {len(verdicts)}"}
    hunted = tally.load()
    for label, fresh in (_TUNED, False), (_FRESH, True):
        if drawn := [not p.differences for p in hunted if (p.number >= tally.FIRST_FRESH) == fresh]:
            rows[label] = f"{sum(drawn)} of {len(drawn)}"
    return {"Scenarios": "".join(f"| {label} | {figure} |\n" for label, figure in rows.items())}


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


def _with_tables(page: str, tables: dict[str, str]) -> str:
    for first_heading, body in tables.items():
        (old,) = re.findall(rf"^\| {first_heading} \|.*\n(?:\|.*\n)+", page, re.MULTILINE)
        page = page.replace(old, "".join(old.splitlines(keepends=True)[:2]) + body)
    return page


def _quote(case: Case, runs: Sequence[Outcome]) -> str:
    if refusal := runs[0].refused:
        return f"`{refusal}`"
    quoted = []
    for label, field in case.shows.items():
        path, _, at = field.partition("@")
        # No default: a field that a run does not hold must not be published as "none".
        values = [run.reports[float(at) if at else case.end][path] for run in runs]
        quoted.append(f"{label} {_spread(values)}")
    return "; ".join(quoted)


def _spread(values: list[Any]) -> str:
    if all(isinstance(value, dict) for value in values):
        keys = sorted({key for value in values for key in value})
        parts = (f"{key}: {_spread([value.get(key, 0) for value in values])}" for key in keys)
        return ", ".join(parts) or "none"
    if all(isinstance(value, bool) for value in values):
        return " or ".join(sorted({"yes" if value else "no" for value in values}))
    if all(isinstance(value, int | float) for value in values):
        low, high = round(min(values)), round(max(values))
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"
    return " or ".join(sorted({_plain(value) for value in values}))


def _plain(value: Any) -> str:
    return ", ".join(map(str, value)) if value and isinstance(value, list) else str(value or "none")
