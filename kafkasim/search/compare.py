"""One scenario, with the same seeds, under each combination of some values."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import product

from kafkasim.errors import InputError
from kafkasim.report import Data
from kafkasim.scenario import Scenario
from kafkasim.search.pool import Mapper, Stopped
from kafkasim.simulation import run

MAX_RUNS = 10_000

# A value runs to the next comma that is outside brackets, braces and quotes.
_VALUE = re.compile(r"""(?:\[(?:[^][]|\[[^][]*\])*\]|\{[^{}]*\}|"[^"]*"|'[^']*'|[^,])+""")


def read_variations(options: Sequence[str], seeds: int) -> list[dict[str, str]]:
    """Every combination that PATH=A,B options ask for."""
    choices: dict[str, list[str]] = {}
    for option in options:
        path, _, listed = (part.strip() for part in option.partition("="))
        values = [value.strip() for value in _VALUE.findall(listed)]
        if not path or not values or not all(values):
            raise InputError(f"--vary {option}: write it as PATH=A,B")
        if path in choices:
            raise InputError(f"--vary: {path} is given twice")
        if path == "seed":
            raise InputError("--vary: every variant gets the same seeds; use --seed and --seeds")
        choices[path] = values
    if (runs := seeds * math.prod(map(len, choices.values()))) > MAX_RUNS:
        raise InputError(f"that makes {runs:,} runs, past the limit of {MAX_RUNS:,}")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def compare(
    variants: list[tuple[dict[str, str], Scenario]],
    seeds: int,
    mapper: Mapper,
    on_run: Callable[[], None] = lambda: None,
) -> Data:
    first = variants[0][1]
    numbers = list(range(first.seed, first.seed + seeds))
    scenarios = [scenario.to_data() for _, scenario in variants]
    # Seed by seed, so that a comparison that is cut short has something of every variant.
    tasks = (scenario | {"seed": seed} for seed in numbers for scenario in scenarios)
    reports: list[list[Data]] = [[] for _ in variants]
    stopped = None
    try:
        for place, report in mapper(_run, tasks):
            reports[place % len(variants)].append(report)
            on_run()
    except Stopped as reason:
        stopped = str(reason)
    found = []
    for (settings, _), own in zip(variants, reports, strict=True):
        own.sort(key=lambda report: report["seed"])
        summary = _summarise(own) if own else None
        found.append({"settings": settings, "summary": summary, "reports": own})
    return {"scenario": first.name, "seeds": numbers, "stopped": stopped, "variants": found}


def _run(scenario: Data) -> Data:
    return run(scenario) | {"wall_seconds": None}  # The one field that would not repeat.


def _outcomes(report: Data) -> dict[str, float]:
    def worst(section: str, figure: Callable[[Data], float]) -> float:
        return max(map(figure, report[section].values()), default=0)

    records, groups = report["records"], report["groups"].values()
    return {
        **{name: records[name] for name in ("acked", "lost", "duplicated", "reordered", "failed")},
        **{
            name: sum(group[name] for group in groups) for name in ("redelivered", "skipped", "lag")
        },
        "latency_p99_ms": worst("producers", lambda producer: producer["latency_ms"]["p99"]),
        "latency_max_ms": worst("producers", lambda producer: producer["latency_ms"]["max"]),
        "leaderless_seconds": worst("partitions", lambda state: state["leaderless_seconds"]),
        "unavailable_seconds": worst("partitions", lambda state: state["unavailable_seconds"]),
        "violations": len(report["violations"]),
    }


def _summarise(reports: list[Data]) -> dict[str, dict[str, float]]:
    """Each outcome's least, mean and greatest value over the seeds."""
    rows = [_outcomes(report) for report in reports]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {
        name: {"min": min(values), "mean": sum(values) / len(values), "max": max(values)}
        for name, values in columns.items()
    }
