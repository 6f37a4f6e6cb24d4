"""The harness itself, on real Kafka."""

import signal
import sys
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from fidelity import HarnessError
from fidelity.cases import CASES
from fidelity.process import wait_for
from fidelity.sandbox import PROGRAMS, ROOT
from fidelity.support import check_playable
from tests.programs import require

PLAY = [sys.executable, "-m", "fidelity", "play", "quick-failover"]


@pytest.fixture
def programs():
    for program in PROGRAMS:
        require(program)


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_nothing_outlives_the_command(programs, how):
    with psutil.Popen(PLAY, cwd=ROOT) as command:

        def with_servers():
            started = command.children(recursive=True)
            return started if sum(map(is_server, started)) == 4 else None

        started = wait_for(with_servers, "the servers")
        command.send_signal(how)
    wait_for(lambda: not any(map(is_alive, started)), "every process to end")


def is_server(process):
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()[-1:] == ["Server"]
    return False


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_what_the_harness_cannot_play_is_refused():
    case = replace(CASES["quick-failover"], set=["producers.app.arrival=poisson"])
    with pytest.raises(HarnessError, match="app makes random choices"):
        check_playable(case.loaded)
