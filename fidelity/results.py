"""The recorded real runs: one file for each, with a line for each field."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fidelity import HarnessError
from fidelity.cases import Case, digest
from fidelity.outcome import TIMED, Outcome

RESULTS = Path(__file__).with_name("results")
_UNSEEN = "?"


def path_of(case: Case, kafka: str, run: int) -> Path:
    return RESULTS / kafka / f"{case.name}.{run}.json"


def save(case: Case, kafka: str, run: int, outcome: Outcome) -> None:
    head = {
        "kafka": kafka,
        "command": f"python -m fidelity record {case.name} --kafka {kafka}",
        "scenario": case.fingerprint,
    }
    write_sealed(path_of(case, kafka, run), head | to_data(outcome))


def load(case: Case, kafka: str) -> list[Outcome]:
    outcomes = []
    for path in sorted((RESULTS / kafka).glob(f"{case.name}.*.json")):
        data = read_sealed(path)
        if data["scenario"] != case.fingerprint:
            raise HarnessError(f"{case.name} has changed since {path.name}; record it again")
        outcomes.append(from_data(data))
    return outcomes


def to_data(outcome: Outcome) -> dict[str, Any]:
    paths = dict.fromkeys(path for report in outcome.reports.values() for path in report)
    return {
        "wall_seconds": outcome.wall_seconds,
        "refused": outcome.refused,
        "timed": outcome.timed,
        "started": outcome.started,
        "changes": outcome.changes,
        "at": list(outcome.reports),
        **{p: [report.get(p, _UNSEEN) for report in outcome.reports.values()] for p in paths},
    }


def from_data(data: Mapping[str, Any]) -> Outcome:
    columns = {key: values for key, values in data.items() if "." in key}
    reports = {
        at: {key: values[index] for key, values in columns.items() if values[index] != _UNSEEN}
        for index, at in enumerate(data["at"])
    }
    leaders = {f"partitions.{p}.leader": each for p, each in data.get("leader_changes", {}).items()}
    noted = data.get("changes", leaders)
    changes = {path: [(at, new) for at, new in each] for path, each in noted.items()}
    timed = data.get("timed", TIMED[:7] if "changes" in data else TIMED[:1])
    started = tuple((broker, at) for broker, at in data.get("started", ()))
    return Outcome(reports, changes, data["refused"], data["wall_seconds"], tuple(timed), started)


def write_sealed(path: Path, data: Mapping[str, object]) -> None:
    """With a checksum, which shows up a result that was edited or merged by hand."""
    sealed = {**data, "checksum": digest(data)}
    lines = (f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in sealed.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def read_sealed(path: Path) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(path.read_text())
    if data.pop("checksum") != digest(data):
        raise HarnessError(f"{path} is not as the harness wrote it; record it again")
    return data
