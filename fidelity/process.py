"""A node's JVM. It is loaded ahead of time, so that it starts when the timeline says."""

import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from fidelity import HarnessError
from fidelity.network import HOSTS, Network
from fidelity.release import Release
from fidelity.sandbox import WORK

T = TypeVar("T")

PATIENCE = 120
# A broker's disk is full or has failed, or a client's library has thrown at its application.
_FATAL = re.compile(
    "No space left on device|Shutdown broker because"
    r'|in thread "main" org\.apache\.kafka\.'
)


def wait_for(condition: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise HarnessError(f"waited {PATIENCE} s for {what}")
        time.sleep(0.05)
    return found


class Node:
    def __init__(
        self,
        name: str,
        release: Release,
        network: Network,
        main: Sequence[str],
        settings: Mapping[str, object],
    ) -> None:
        self.name = name
        self.up = self.wanted = False
        self.gave_up = False  # It has exited with an error of Kafka's, and is left down.
        self.held_down = self._held_frozen = 0  # By how many faults.
        self.folder = WORK / name
        self.folder.mkdir()
        self.log_dirs: dict[str, Path] = {}  # A broker's, by their names in the scenario.
        self.log = self.folder / "log"
        self.ledger = self.folder / "ledger"
        self.ledger.touch()
        self._settings: dict[str, object] = {}
        self.configure(settings)
        java = [*network.enter(name), *release.java(), f"-Djdk.net.hosts.file={HOSTS}"]
        if not release.class_archive.exists():
            # By process id, since a node's next JVM is loaded while its last still writes.
            java.append(f"-XX:DumpLoadedClassList={self.folder}/classes.%p")
        self._command = [*java, *main]
        self._running: subprocess.Popen[str] | None = None
        self._loaded: subprocess.Popen[str] | None = None
        self.before_start: Callable[[], None] = lambda: None

    def configure(self, changes: Mapping[str, object]) -> None:
        """For its next start. None deletes a setting."""
        self._settings = {k: v for k, v in {**self._settings, **changes}.items() if v is not None}
        lines = (f"{key}={_escaped(str(value))}\n" for key, value in self._settings.items())
        (self.folder / "settings").write_text("".join(lines))

    def unload(self) -> None:
        if self._loaded:
            self._loaded.kill()
            self._loaded.wait()
            self._loaded = None

    def load(self) -> None:
        if self._loaded is None:
            with self.log.open("a") as log:
                self._loaded = subprocess.Popen(
                    self._command,
                    cwd=self.folder,
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    text=True,
                )

    def wait_until_loaded(self) -> None:
        def loaded() -> bool:
            self._check_alive(self._loaded)
            return (self.folder / "loaded").exists()

        wait_for(loaded, f"{self.name} to load")

    def start(self) -> None:
        self.wanted = True
        self.supervise()

    def retire(self) -> None:
        self.wanted = False
        self.end(signal.SIGTERM)

    def release(self) -> None:
        self.held_down -= 1
        self.supervise()

    def recover(self) -> None:
        self.gave_up = False
        self.supervise()

    def supervise(self) -> None:
        """Starts it if nothing holds it down, and its last process has gone."""
        self._notice_exit()
        if self.wanted and not (self.up or self.held_down or self.running or self.gave_up):
            self.load()
            self.before_start()
            self._running, self._loaded, self.up = self._loaded, None, True
            self.tell("start")
            self._hold_or_continue()

    def tell(self, line: str) -> None:
        assert self._running and self._running.stdin
        print(line, file=self._running.stdin, flush=True)

    def end(self, how: signal.Signals) -> None:
        self.check()
        self.up = False
        if self._running:
            dies = self.running and how == signal.SIGKILL
            self._running.send_signal(how)
            if dies:  # It cannot note that itself.
                with self.ledger.open("a") as ledger:
                    print(time.time_ns() // 1000, "died", file=ledger)

    def wait_until_gone(self) -> None:
        wait_for(lambda: not self.running, f"{self.name} to exit")

    def freeze(self, frozen: bool) -> None:
        self._held_frozen += 1 if frozen else -1
        self._hold_or_continue()

    def _hold_or_continue(self) -> None:
        if self._running:
            self._running.send_signal(signal.SIGSTOP if self.frozen else signal.SIGCONT)

    @property
    def frozen(self) -> bool:
        return self._held_frozen > 0

    @property
    def running(self) -> bool:
        """It stays so for a while after it has been told to stop."""
        return self._running is not None and self._running.poll() is None

    def _notice_exit(self) -> None:
        if self.up and not self.running and _FATAL.search(self.log.read_text()):
            self.up, self.gave_up = False, True
            self.load()

    def check(self) -> None:
        self._notice_exit()
        if self.up:
            self._check_alive(self._running)

    def _check_alive(self, process: subprocess.Popen[str] | None) -> None:
        if process and process.poll() is not None:
            raise HarnessError(f"{self.name} exited by itself:\n{self.log.read_text()[-2000:]}")


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")
