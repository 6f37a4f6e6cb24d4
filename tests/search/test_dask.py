"""Searches on a real Dask scheduler and worker processes, all on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import distributed
import pytest

import kafkasim
from kafkasim.errors import InputError
from kafkasim.lab import dask
from kafkasim.lab.dask import DaskPool
from kafkasim.lab.pool import Stopped
from tests.search.searching import searching
from tests.serving import wait_until

pytestmark = pytest.mark.slow

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
EXPLORE = ["explore", "-", "--runs=20", "--faults=isolate,crash", "--json"]
COMPARE = ["compare", "-", "--vary=producers.app.config.acks=1,all", "--seeds=2", "--json"]


class Cluster:
    """Its scheduler has no kafkasim."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.workers = []  # Those that `staff` keeps.

    def open(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={file}", bare=True)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def add_worker(self, **options):
        # Two threads, as runs must not disturb each other on a worker that has several.
        return self._start("worker", self.address, "--no-nanny", "--nthreads=2", **options)

    def staff(self):
        """Leaves two sound workers, whatever was added or killed."""
        for process in self.processes:
            if process is not self.scheduler and process not in self.workers:
                process.kill()
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        self.wait_for_workers(len(self.workers))
        self.workers += [self.add_worker() for _ in range(2 - len(self.workers))]
        self.wait_for_workers(2)

    def wait_for_workers(self, count):
        wait_until(lambda: len(self.client.nthreads()) == count)

    def wait_for_a_result(self):
        """After the run with no faults and two for each worker, a task means that one came back."""
        seen, at_first = set(), 1 + 2 * len(self.client.nthreads())
        wait_until(lambda: seen.update(*self.client.processing().values()) or len(seen) > at_first)

    def count_tasks(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    def _start(self, role, *arguments, bare=False, path=None):
        # Without `site`, Python does not see an editable install.
        python = [sys.executable, "-S"] if bare else [sys.executable]
        path = sysconfig.get_path("purelib") if bare else path
        process = subprocess.Popen(
            [*python, "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK],
            cwd=self.folder,
            env=os.environ
            | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
            | ({"PYTHONPATH": str(path)} if path else {}),
        )
        self.processes.append(process)
        return process


def running(folder):
    cluster = Cluster(folder)
    try:
        cluster.open()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def _shared_cluster(tmp_path_factory):
    yield from running(tmp_path_factory.mktemp("dask"))


@pytest.fixture
def cluster(_shared_cluster):
    _shared_cluster.staff()
    return _shared_cluster


@pytest.fixture
def empty_cluster(tmp_path, monkeypatch):
    """Its scheduler gives up on a task as soon as one worker has died of it."""
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    yield from running(tmp_path)


def outcome(*arguments):
    with searching(*arguments) as search:
        return search.end()


@pytest.fixture(scope="module")
def explored_locally():
    status, output, _ = found = outcome(*EXPLORE, "--jobs=2")
    assert status == 1 and json.loads(output)["example"]["faults"]
    return found


def test_results_equal_the_local_ones(cluster, explored_locally):
    assert outcome(*EXPLORE, "--dask", cluster.address) == explored_locally
    local = outcome(*COMPARE, "--jobs=1")
    assert local[0] == 0
    assert outcome(*COMPARE, "--dask", cluster.address.removeprefix("tcp://")) == local


def test_an_explanation_equals_the_local_one(cluster):
    result = kafkasim.explain("reordering", dask=cluster.address)
    assert result["findings"][0]["cures"]
    assert result == kafkasim.explain("reordering", jobs=1)


def test_results_are_the_same_when_a_worker_is_killed_midway(cluster, explored_locally):
    victim = cluster.workers[0]
    (address,) = [at for at, pid in cluster.client.run(os.getpid).items() if pid == victim.pid]
    with searching(*EXPLORE, "--dask", cluster.address) as search:
        search.wait_for_a_run()
        victim.send_signal(signal.SIGSTOP)  # So that it is sure to take a run with it.
        try:
            wait_until(lambda: cluster.client.processing()[address])
        finally:
            victim.kill()
            victim.wait()
        assert search.end() == explored_locally


def test_ctrl_c_keeps_what_finished_and_leaves_no_tasks(cluster):
    with searching(*EXPLORE, "--runs=100000", "--dask", cluster.address) as search:
        cluster.wait_for_a_result()
        search.ctrl_c()
        status, output, (message,) = search.end()
    result = json.loads(output)
    assert (status, result["stopped"]) == (130, "interrupted")
    assert message.startswith("interrupted: ")
    assert 0 < result["runs"] < 100_000
    wait_until(lambda: cluster.count_tasks() == 0)


def test_a_worker_without_kafkasim_is_named(cluster):
    cluster.add_worker(bare=True)
    cluster.wait_for_workers(3)
    status, output, (message,) = outcome(*COMPARE, "--dask", cluster.address)
    assert (status, output) == (2, "")
    assert message.startswith("error: --dask: the Dask worker at tcp://127.0.0.1:")
    assert "has no kafkasim" in message


@pytest.mark.parametrize("problem", ["no kafkasim", "another version of kafkasim"])
def test_a_stranger_that_joins_later_stops_the_search(cluster, tmp_path, problem):
    copy = shutil.copytree(Path(kafkasim.__file__).parent, tmp_path / "kafkasim")
    with open(copy / "engine.py", "a") as file:
        file.write("PATROL_EVERY *= 2\n")
    with closing(DaskPool(cluster.address)) as pool:
        cluster.add_worker(bare=problem == "no kafkasim", path=tmp_path)
        cluster.wait_for_workers(3)
        with pytest.raises(Stopped, match=f"the Dask worker at .* has {problem}"):
            list(pool.map(str, range(100)))
        with pytest.raises(InputError, match=f"has {problem}"):
            DaskPool(cluster.address)


def test_a_run_that_raises_is_not_blamed_on_the_cluster(cluster):
    with closing(DaskPool(cluster.address)) as pool, pytest.raises(InputError, match="brokers"):
        list(pool.map(kafkasim.run, [{"cluster": {"brokers": "many"}}]))


def test_a_cluster_that_is_empty_or_falls_apart(empty_cluster, monkeypatch):
    address = empty_cluster.address
    with pytest.raises(InputError, match=f"no workers; start some with `dask worker {address}`"):
        DaskPool(address)
    empty_cluster.add_worker()
    empty_cluster.wait_for_workers(1)
    with closing(DaskPool(address)) as pool:
        with pytest.raises(Stopped, match="died on one run"):
            list(pool.map(os._exit, [1]))
        monkeypatch.setattr(dask, "PATIENCE_SECONDS", 1)
        with pytest.raises(Stopped, match="has no workers left"):
            list(pool.map(str, [1]))


def test_a_scheduler_that_dies_midway_leaves_the_finished_runs(empty_cluster):
    empty_cluster.add_worker()
    empty_cluster.wait_for_workers(1)
    with searching(*EXPLORE, "--runs=100000", "--dask", empty_cluster.address) as search:
        empty_cluster.wait_for_a_result()
        empty_cluster.scheduler.kill()
        status, output, messages = search.end()
    assert messages == [f"error: the Dask cluster at {empty_cluster.address} no longer answers"]
    assert status == 2
    assert 0 < json.loads(output)["runs"] < 100_000


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_an_unreachable_scheduler_is_named(listening, monkeypatch):
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            DaskPool(address)


def test_a_worker_is_not_taken_for_the_scheduler(cluster):
    with pytest.raises(InputError, match="it is a Worker"):
        DaskPool(next(iter(cluster.client.nthreads())))


@pytest.mark.parametrize(
    "address",
    ["", "127.0.0.1", "127.0.0.1:x", "127.0.0.1:99999", "http://127.0.0.1:1", "127.0.0.1:1/a", "["],
)
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="is not an address such as"):
        DaskPool(address)


def test_jobs_and_dask_exclude_each_other(cluster):
    status, _, (message,) = outcome(*COMPARE, "--jobs=2", "--dask", cluster.address)
    assert (status, message.startswith("error: --jobs: has no effect with --dask")) == (2, True)


def test_a_missing_extra_is_named(cluster):
    program = "import sys; sys.modules['distributed'] = None; import kafkasim.__main__"
    command = [sys.executable, "-c", program, "explore", "demo", "--dask", cluster.address]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "error: --dask: needs the dask extra; run pip install 'kafkasim[dask]'\n"
