"""Runs `explain` in this process, and checks what it promises against `run`."""

from collections.abc import Mapping
from functools import partial

import yaml

import kafkasim
from kafkasim.lab.explain import explain
from kafkasim.spec.loader import load_scenario
from tests.search.searching import in_turn


def explained(scenario, *overrides, mapper=in_turn):
    return explain(lambda more: load_scenario(scenario, overrides=[*overrides, *more]), mapper)


def promises_hold(scenario, result):
    """Each cure gives its count through `--set`, and that is less than without it."""
    run = partial(kafkasim.run, scenario)
    reports = {}
    for finding in result["findings"]:
        for cure in finding["cures"]:
            if (key := tuple(cure["set"])) not in reports:
                reports[key] = run(overrides=key)
            assert cure["count"] == count(reports[key], finding["kind"]), cure
            assert cure["count"] < count(result, finding["kind"]), cure


def count(report, kind):
    return sum(finding["count"] for finding in report["findings"] if finding["kind"] == kind)


def only(scenario, kind, **subject):
    """The one finding of that kind, with what was `tried` for it in vain. Its cures are checked."""
    if isinstance(scenario, str) and "\n" in scenario:
        scenario = yaml.safe_load(scenario)
    result = scenario if _is_result(scenario) else explained(scenario)
    ((place, finding),) = [
        (place, finding)
        for place, finding in enumerate(result["findings"])
        if finding.items() >= ({"kind": kind} | subject).items()
    ]
    if result is not scenario:
        promises_hold(scenario, result)
    return finding | {"tried": [each for each in result["tried"] if each["finding"] == place]}


def _is_result(value):
    return isinstance(value, Mapping) and "tried" in value


def sets(finding):
    return [cure["set"] for cure in finding["cures"]]
