"""What a release has offered stays. Add to the files here, and never change or remove a line."""

import inspect

import kafkasim


def test_explain_keeps_its_arguments():
    assert set(inspect.signature(kafkasim.explain).parameters) >= {
        "dask",
        "jobs",
        "on_progress",
        "overrides",
        "scenario",
        "seed",
    }
