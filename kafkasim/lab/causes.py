"""Finds the fewest steps of a timeline that still do a finding's harm."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb

from kafkasim.errors import InputError
from kafkasim.lab.harm import Harm
from kafkasim.lab.reruns import Reruns, Run
from kafkasim.observe.report import Data
from kafkasim.spec.actions.base import Fault
from kafkasim.spec.actions.faults import Heal
from kafkasim.spec.preflight import opening_inventory
from kafkasim.spec.scenario import Scenario

MOST_OF_ONE_SIZE = 60  # Every set of steps of a size is tried, unless there are more than this.

Steps = tuple[int, ...]  # Positions in the timeline.


class Causes:
    def __init__(self, scenario: Scenario, base: Run, reruns: Reruns) -> None:
        self._scenario, self._base, self._reruns = scenario, base, reruns
        self._data = scenario.to_data()
        in_time_order = sorted(enumerate(scenario.timeline), key=lambda entry: entry[1].at)
        self._actions = {
            place: step.action
            for place, step in in_time_order
            if step.action and step.at <= scenario.duration
        }
        self._heals = tuple(p for p, action in self._actions.items() if isinstance(action, Heal))
        faults = [place for place, action in self._actions.items() if isinstance(action, Fault)]
        # Those that started, so the one with id N is the Nth.
        self._faults = [
            p for p, nodes in zip(faults, base.strikes, strict=True) if nodes is not None
        ]

    def of(self, harm: Harm) -> list[int]:
        """Raises Stopped."""
        # Every heal stays at first. A brief fault would otherwise last for ever, and could be
        # blamed for what it never did.
        suspects = tuple(place for place in self._actions if place not in self._heals)
        steps = self._fewest(harm, suspects, self._heals)
        return sorted(steps + self._fewest(harm, self._heals, steps))

    def _fewest(self, harm: Harm, steps: Steps, fixed: Steps) -> Steps:
        for size in range(len(steps)):
            if comb(len(steps), size) > MOST_OF_ONE_SIZE:
                return self._whittle(harm, steps, fixed)
            if found := self._harmful(harm, combinations(steps, size), fixed):
                return max(found, key=found.__getitem__)
        return steps

    def _whittle(self, harm: Harm, steps: Steps, fixed: Steps) -> Steps:
        """Delta debugging: drop ever shorter stretches, until no one step can go."""
        length = len(steps)
        while True:
            length, before = max(1, min(length, len(steps)) // 2), steps
            stretches = [steps[at : at + length] for at in range(0, len(steps), length)]
            spare = self._harmful(harm, (_without(before, each) for each in stretches), fixed)
            for stretch in stretches:
                fewer = _without(steps, stretch)
                if _without(before, stretch) in spare and self._harmful(harm, [fewer], fixed):
                    steps = fewer
            if length == 1 and steps == before:
                return steps

    def _harmful(self, harm: Harm, choices: Iterable[Steps], fixed: Steps) -> dict[Steps, int]:
        """Those that do the harm, and how much of it."""
        versions = {steps: data for steps in choices if (data := self._with_only(steps + fixed))}
        runs = zip(versions, self._reruns.of(versions.values()), strict=True)
        return {steps: harm.size_in(run) for steps, run in runs if harm.recurs_in(run)}

    def _with_only(self, steps: Sequence[int]) -> Data | None:
        """None if one of them needs a client, broker or topic that another step adds."""
        kept = set(steps)
        faults = [place for place in self._faults if place in kept]
        inventory = opening_inventory(self._scenario)
        timeline = []
        for place, action in self._actions.items():
            if place not in kept:
                continue
            try:
                action.check(inventory)
            except InputError:
                if isinstance(action, Heal):
                    continue
                return None
            action.add_to(inventory)
            entry = {k: v for k, v in self._data["timeline"][place].items() if k != "expect"}
            if isinstance(action, Heal) and action.fault is not None:
                # Faults are numbered as they start, so dropping one renumbers those after it.
                meant = dict(enumerate(self._faults, 1)).get(action.fault)
                if meant not in faults:
                    continue
                entry["fault"] = faults.index(meant) + 1
            timeline.append(entry)
        return self._data | {"timeline": timeline} if len(kept) < len(self._actions) else self._data


def _without(steps: Steps, dropped: Steps) -> Steps:
    return tuple(place for place in steps if place not in dropped)
