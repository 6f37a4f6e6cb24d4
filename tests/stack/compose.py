"""Reads compose.yaml, and runs its Prometheus service with no container."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import httpx

from tests.programs import require
from tests.serving import PATIENCE, wait_until

ROOT = Path(__file__).resolve().parents[2]
SIMULATOR = "kafkasim:8080"


def resolve(**variables):
    """The services, given these variables and none from the user's shell or .env file."""
    command = [require("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))["services"]


def on_host(service, path):
    """The file in the checkout that the service's container sees at `path`."""
    inside = PurePosixPath(path)
    (mount,) = [v for v in service["volumes"] if inside.is_relative_to(v["target"])]
    return Path(mount["source"], inside.relative_to(mount["target"]))


def flag(service, name):
    return [a.removeprefix(f"{name}=") for a in service["command"] if a.startswith(f"{name}=")]


def start_prometheus(service, folder, *, program, simulator=SIMULATOR, **options):
    """Runs the service's entry point and command. Only paths and addresses are changed."""
    mounted, programs = folder / "etc", folder / "bin"
    mounted.mkdir()
    for path in on_host(service, "/etc/prometheus").iterdir():
        (mounted / path.name).write_text(path.read_text().replace(SIMULATOR, simulator))
    programs.mkdir()
    (programs / "prometheus").symlink_to(program)

    def here(word):
        word = word.replace("$$", "$").replace("/etc/prometheus", str(mounted))
        return word.replace(f"={service['working_dir']}", f"={folder}")

    command = [*map(here, service["entrypoint"] + service["command"])]
    return subprocess.Popen(
        [*command, "--web.listen-address=127.0.0.1:0"],
        cwd=folder,
        env={"PATH": f"{programs}:{os.defpath}", **service["environment"]},
        **options,
    )


class Prometheus:
    def __init__(self, http):
        self._http = http

    def get(self, path, **parameters):
        reply = self._http.get(f"/api/v1/{path}", params=parameters)
        assert reply.is_success, f"{parameters}: {reply.text}"
        return reply.json()["data"]

    def values(self, expr):
        return [float(series["value"][1]) for series in self.get("query", query=expr)["result"]]


@contextmanager
def running_prometheus(service, folder, simulator):
    """Gives a Prometheus that is ready, and scrapes the address `simulator`."""
    program = require("prometheus")
    log = folder / "log"
    with (
        log.open("w") as output,
        start_prometheus(
            service, folder, program=program, simulator=simulator, stderr=output
        ) as process,
    ):
        try:
            wait_until(lambda: "Server is ready" in log.read_text() or process.poll() is not None)
            listening = re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)', log.read_text())
            assert listening and process.poll() is None, log.read_text()
            url = f"http://{listening[1]}"
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http:
                yield Prometheus(http)
        finally:
            process.kill()
