"""kafkasim compare"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kafkasim.cli.options import AsJson, Dask, Jobs, Overrides, ScenarioSource, Seed
from kafkasim.cli.output import complain
from kafkasim.errors import listing

if TYPE_CHECKING:
    from kafkasim.spec.scenario import Scenario


def compare(
    scenario: ScenarioSource,
    vary: Annotated[
        list[str],
        typer.Option(metavar="PATH=A,B", help="Try each of these values. Repeat it to combine."),
    ],
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, help="Run each variant with N seeds.")
    ] = 3,
    seed: Seed = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    dask: Dask = None,
) -> None:
    """Run a scenario under several settings, and show the outcomes side by side."""
    from kafkasim.cli.render import show
    from kafkasim.cli.search_results import comparison, exit_status, has_violations
    from kafkasim.cli.variations import read_variations
    from kafkasim.cli.workers import workers
    from kafkasim.lab import compare as search
    from kafkasim.spec.loader import scenario_loader

    load = scenario_loader(scenario)
    variants = []
    for settings in read_variations(vary, seeds):
        changes = [*(overrides or ()), *(f"{path}={value}" for path, value in settings.items())]
        variants.append((settings, load(overrides=changes, seed=seed)))
    for warning in _warnings(variants):
        complain("warning", warning)
    with workers(jobs, dask, len(variants) * seeds) as (mapper, count):
        result = search.compare(variants, seeds, mapper, count)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        show(comparison(result))
    raise typer.Exit(exit_status(result["stopped"], has_violations(result)))


def _warnings(variants: list[tuple[dict[str, str], "Scenario"]]) -> Iterator[str]:
    """Each once. One that is not true of every variant says of which it is."""
    warned: dict[str, list[dict[str, str]]] = {}
    for settings, scenario in variants:
        for warning in dict.fromkeys(scenario.warnings):
            warned.setdefault(warning, []).append(settings)
    for warning, those in warned.items():
        names = (" ".join(map("=".join, settings.items())) for settings in those)
        yield warning if len(those) == len(variants) else f"with {listing(names)}: {warning}"
