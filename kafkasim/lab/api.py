"""`kafkasim.explain`."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial

from kafkasim.errors import InputError
from kafkasim.lab import explain as search
from kafkasim.lab.local import LocalPool, cores
from kafkasim.lab.pool import Pool
from kafkasim.lab.reruns import OnProgress
from kafkasim.simulation import Report, Source
from kafkasim.spec.loader import load_scenario, scenario_loader


def explain(
    scenario: Source,
    *,
    seed: int | None = None,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    dask: str | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Rerun a scenario in other processes, to find the causes and cures of its findings.

    Returns what `kafkasim explain --json` prints. `on_progress` gets the runs that have finished
    and those planned so far. Bad input raises InputError.
    """
    read = (
        partial(load_scenario, scenario)
        if isinstance(scenario, Mapping)
        else scenario_loader(scenario)
    )
    read(overrides=overrides, seed=seed)  # Bad input is refused before any worker starts.
    with closing(_open_pool(jobs, dask)) as pool:
        return search.explain(
            lambda more: read(overrides=[*overrides, *more], seed=seed),
            pool.map,
            on_progress or (lambda *_: None),
        )


def _open_pool(jobs: int | None, dask: str | None) -> Pool:
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise InputError(f"jobs: must be a whole number from 1, not {jobs!r}")
    if dask is None:
        return LocalPool(min(jobs or cores(), search.MOST_AT_A_TIME))
    if jobs:
        raise InputError("jobs: has no effect with dask, which uses all the cluster's workers")
    from kafkasim.lab.dask import DaskPool

    return DaskPool(dask)
