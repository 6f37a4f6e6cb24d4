"""One scenario, with the same seeds, under each combination of some values."""

from collections.abc import Callable

from kafkasim.engine import Engine
from kafkasim.errors import InputError, SimulationError
from kafkasim.lab.outcomes import outcomes
from kafkasim.lab.pool import Mapper, Stopped
from kafkasim.observe.report import Data
from kafkasim.simulation import run
from kafkasim.spec.loader import load_scenario
from kafkasim.spec.scenario import Scenario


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
    tasks = (
        (settings, scenario | {"seed": seed})
        for seed in numbers
        for (settings, _), scenario in zip(variants, scenarios, strict=True)
    )
    reports: list[list[Data]] = [[] for _ in variants]
    stopped = None
    try:
        # A bad variant is refused before any run. Booting it again here gives the error its line.
        if refused := [place for place, boots in mapper(_boots, scenarios) if not boots]:
            Engine(variants[min(refused)][1]).close()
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


def _boots(scenario: Data) -> bool:
    try:
        Engine(load_scenario(scenario)).close()
    except InputError:
        return False
    return True


def _run(task: tuple[dict[str, str], Data]) -> Data:
    settings, scenario = task
    varied = ", ".join(f"{path}={value}" for path, value in settings.items())
    try:
        return run(scenario) | {"wall_seconds": None}  # The one field that would not repeat.
    except InputError as error:
        raise Stopped(f"the run with {varied} and seed {scenario['seed']}: {error}") from None
    except SimulationError as error:
        raise SimulationError(f"with {varied}: {error}") from error.__cause__


def _summarise(reports: list[Data]) -> dict[str, dict[str, float]]:
    """Each outcome's least, mean and greatest value over the seeds."""
    rows = [outcomes(report) for report in reports]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {
        name: {"min": min(values), "mean": sum(values) / len(values), "max": max(values)}
        for name, values in columns.items()
    }
