"""What has been done to a run, kept as text up to the size of the largest scenario that loads."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from kafkasim.spec.limits import MAX_INPUT_BYTES
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.scenario import Scenario
from kafkasim.spec.timeline import Step

FULL = (
    f"The recording ends here, since a scenario may not pass {MAX_INPUT_BYTES // 10**6} MB."
    " The run is not affected."
)
_FOR_THE_ENDING = 1000  # Bytes.


class Recording:
    """A full one drops the latest steps and not the oldest, so what it has replays exactly."""

    def __init__(self, scenario: Scenario, on_full: Callable[[str], None]) -> None:
        self._scenario = scenario
        self._on_full = on_full
        self._steps = bytearray()
        self._full_at: int | None = None

    def add(self, step: Step) -> None:
        if self._full_at is not None:
            return
        text = _to_json(step.to_data())
        if len(self._steps) + len(text) > self._room:
            self._full_at, text = step.at, _to_json(Step(step.at, note=FULL).to_data())
            self._on_full(FULL)
        self._steps += text + b","

    def to_json(self, now: int) -> bytes:
        end = now if self._full_at is None else self._full_at
        setup = _to_json(self._setup | {"duration": format_duration(max(end, 1))})
        return b'%b,"timeline":[%b]}\n' % (setup[:-1], bytes(self._steps[:-1]))

    @cached_property
    def _setup(self) -> dict[str, Any]:
        return self._scenario.model_copy(update={"timeline": (), "expect": {}}).to_data()

    @cached_property
    def _room(self) -> int:
        return MAX_INPUT_BYTES - len(_to_json(self._setup)) - _FOR_THE_ENDING


def _to_json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()
