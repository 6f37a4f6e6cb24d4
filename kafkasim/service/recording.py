"""A served run's actions, kept as text up to the size of the largest scenario that loads."""

from kafkasim.actions.limits import MAX_INPUT_BYTES
from kafkasim.engine import Engine
from kafkasim.logs import log
from kafkasim.scenario import Step, format_duration
from kafkasim.service.encoding import to_json

FULL = (
    f"The recording ends here, since a scenario may not pass {MAX_INPUT_BYTES // 10**6} MB."
    " The run went on."
)
_FOR_THE_ENDING = 1000  # Bytes.


class Recording:
    """It takes the steps over from the engine, whose own recording then lacks them.

    A full one drops the latest steps and not the oldest, so what it has still replays exactly.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._setup = {k: v for k, v in engine.recording().items() if k != "timeline"}
        self._steps = bytearray()
        self._room = MAX_INPUT_BYTES - len(to_json(self._setup)) - _FOR_THE_ENDING
        self._full_at: int | None = None

    def take_steps(self) -> None:
        played = self._engine._played
        while played:
            step = played.popleft()
            if self._full_at is not None:
                continue
            text = to_json(step.to_data())
            if len(self._steps) + len(text) > self._room:
                self._full_at, text = step.at, to_json(Step(step.at, note=FULL).to_data())
                log.warning(FULL, at=self._engine.world.loop.time())
            self._steps += text + b","

    def saved(self) -> bytes:
        """The run so far, as a scenario in JSON."""
        self.take_steps()
        end = self._engine.now if self._full_at is None else self._full_at
        setup = to_json(self._setup | {"duration": format_duration(max(end, 1))})
        return b'%b,"timeline":[%b]}\n' % (setup[:-1], bytes(self._steps[:-1]))
