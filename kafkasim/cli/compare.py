"""kafkasim compare"""

import json
from typing import Annotated

import typer

from kafkasim.cli.options import AsJson, Dask, Jobs, Overrides, ScenarioSource, Seed
from kafkasim.cli.output import complain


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
    for warning in dict.fromkeys(line for _, each in variants for line in each.warnings):
        complain("warning", warning)
    with workers(jobs, dask, len(variants) * seeds) as (mapper, count):
        result = search.compare(variants, seeds, mapper, count)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        show(comparison(result))
    raise typer.Exit(exit_status(result["stopped"], has_violations(result)))
