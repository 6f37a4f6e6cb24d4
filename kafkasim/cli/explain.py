"""kafkasim explain"""

import json

import typer

from kafkasim.cli.options import AsJson, Dask, Jobs, Overrides, ScenarioSource, Seed
from kafkasim.cli.output import complain


def explain(
    scenario: ScenarioSource,
    seed: Seed = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    dask: Dask = None,
) -> None:
    """Rerun a scenario to find what causes each of its findings, and what cures it."""
    from kafkasim.cli.explanation import explanation
    from kafkasim.cli.progress import counting_reruns
    from kafkasim.cli.render import show
    from kafkasim.cli.search_results import exit_status
    from kafkasim.cli.workers import open_workers
    from kafkasim.lab import explain as search
    from kafkasim.spec.loader import scenario_loader

    read, given = scenario_loader(scenario), overrides or []
    loaded = read(overrides=given, seed=seed)
    for warning in dict.fromkeys(loaded.warnings):
        complain("warning", warning)
    with open_workers(jobs, dask, search.MOST_AT_A_TIME) as mapper, counting_reruns() as count:
        result = search.explain(
            lambda more: read(overrides=[*given, *more], seed=seed), mapper, count
        )
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        show(explanation(result, loaded))
    raise typer.Exit(exit_status(result["stopped"], bool(result["violations"])))
