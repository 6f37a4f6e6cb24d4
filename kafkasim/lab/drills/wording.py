"""The words that a scorecard has both in a terminal and on a page."""

import shlex
from collections import Counter

from kafkasim.errors import listing
from kafkasim.lab.drills.catalog import amount, marks_in_words
from kafkasim.observe.report import Data

COLUMNS = {
    "lost": "Lost",
    "failed": "Failed",
    "unwritable_seconds": "Unwritable",
    "longest_pause_seconds": "Pause",
    "peak_lag": "Peak lag",
}


def outcome(drill: Data) -> str:
    if drill["passed"] is None:
        return "stopped" if drill["applies"] else "does not apply"
    return "passed" if drill["passed"] else "FAILED"


def tally(result: Data) -> str:
    counts = Counter(outcome(drill).lower() for drill in result["drills"])
    said = ", ".join(f"{count} {name}" for name, count in counts.items())
    return said if counts["does not apply"] == 1 else said.replace("does not", "do not")


def cells(scored: Data) -> dict[str, str]:
    """Of a drill or a case, by figure."""
    values = {figure: scored.get(figure) for figure in COLUMNS}
    return {name: "-" if value is None else amount(name, value) for name, value in values.items()}


def is_past_mark(drill: Data, scored: Data, figure: str) -> bool:
    return bool((scored.get(figure) or 0) > drill["marks"].get(figure, float("inf")))


def worst_case(drill: Data) -> str:
    cases = drill["cases"]
    everything = sum(1 + len(case["alike"]) for case in cases)
    failing = sum(1 + len(case["alike"]) for case in cases if not case["passed"])
    among = f" It fails in {failing} of {everything} cases." if failing and everything > 1 else ""
    return f"{drill['description']} The worst case is {drill['worst_case']}.{among}"


def marks(result: Data) -> list[str]:
    sharing: dict[str, list[str]] = {}
    for drill in result["drills"]:
        if drill["applies"]:
            sharing.setdefault(marks_in_words(drill["marks"]), []).append(drill["name"])
    return [f"{listing(names, 8)}: {most or 'none'}" for most, names in sharing.items()]


def other_harm(drill: Data) -> str:
    """What befell a drill that passed, which no mark forbids."""
    counts = Counter[str]()
    for finding in drill["findings"]:
        counts[finding["kind"]] += finding["count"]
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())


def flags(overrides: list[str]) -> str:
    return " ".join(f"--set {shlex.quote(override)}" for override in overrides)


def figure(value: float) -> str:
    return f"{value:,.1f}" if isinstance(value, float) and value < 100 else f"{value:,.0f}"
