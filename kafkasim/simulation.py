"""The Python API."""

import json
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from kafkasim.engine import Engine, Receipt
from kafkasim.errors import InputError
from kafkasim.spec.loader import load_scenario, parse_action, parse_duration

Report = dict[str, Any]
Duration = str | float
Source = str | Path | Mapping[str, Any]


class Simulation:
    """A cluster that has booted, and stands at time 0 until you move it on.

    `scenario` is a file, a bundled scenario's name, or the same data as a mapping. `overrides`
    are PATH=VALUE strings, as for `--set`. Bad input raises InputError and changes nothing.
    """

    def __init__(
        self, scenario: Source, *, seed: int | None = None, overrides: Sequence[str] = ()
    ) -> None:
        self._engine = Engine(load_scenario(scenario, overrides=overrides, seed=seed))
        self._close = weakref.finalize(self, self._engine.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._engine.now / 1e9

    def apply(
        self, action: str, target: str | Sequence[str] | None = None, **fields: object
    ) -> dict[str, Any]:
        """Start a fault or a change, with a timeline entry's fields (`from_` for `from`).

        Returns the fault, with its `id`, or the change, with its `status`.
        """
        data = {"action": action, **({} if target is None else {"target": target}), **fields}
        outcome = self._open().apply(parse_action(data, self._engine.scenario.tick))
        return asdict(outcome) if isinstance(outcome, Receipt) else outcome

    def advance(self, by: Duration) -> None:
        """Let simulated time pass: seconds, or a duration such as "500ms" or "3 ticks".

        Raises InputError, now and from then on, if the logs near their memory limit.
        """
        self._open().advance_to(self._engine.now + self._duration(by))

    def run_until(
        self,
        condition: Callable[[Report], object],
        timeout: Duration = 300,
        every: Duration = "100ms",
    ) -> Report:
        """Advance until a report meets the condition, and return it. Raises TimeoutError."""
        deadline = self._engine.now + self._duration(timeout)
        step = self._duration(every)
        if not step:
            raise InputError("every: must be more than zero")
        while not condition(report := self.report()):
            if self._engine.now >= deadline:
                raise TimeoutError(f"the condition does not hold at {self.time:g} s")
            self._open().advance_to(min(self._engine.now + step, deadline))
        return report

    def run(self) -> Report:
        """Run to the end of the scenario. The report's `expectations` say which ones held."""
        return self._open().finish()

    def report(self) -> Report:
        return self._open().report()

    def recording(self) -> dict[str, Any]:
        """The run so far, as a scenario that repeats it exactly."""
        recording: dict[str, Any] = json.loads(self._engine.recording())
        return recording

    def close(self) -> None:
        self._close()

    def _open(self) -> Engine:
        if not self._close.alive:
            raise ValueError("the simulation is closed")
        return self._engine

    def _duration(self, value: Duration) -> int:
        return parse_duration(value, self._engine.scenario.tick)


def run(scenario: Source, *, seed: int | None = None, overrides: Sequence[str] = ()) -> Report:
    """Run a scenario from start to end, and return its report."""
    with Simulation(scenario, seed=seed, overrides=overrides) as simulation:
        return simulation.run()
