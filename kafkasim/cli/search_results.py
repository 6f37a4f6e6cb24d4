"""How `compare` and `explore` tell their results."""

import json

from rich.console import Group
from rich.table import Table
from rich.text import Text

from kafkasim.cli import tables
from kafkasim.cli.output import Status, complain
from kafkasim.cli.render import Blocks, Cell, alarm, indent, plural, section, table, text
from kafkasim.cli.tables import Data
from kafkasim.lab.pool import INTERRUPTED

_OUTCOMES = {
    "acked": "Acked",
    "lost": "Lost",
    "duplicated": "Duplicated",
    "reordered": "Reordered",
    "failed": "Failed",
    "redelivered": "Redelivered",
    "skipped": "Skipped",
    "latency_p99_ms": "Latency, p99 ms",
    "latency_max_ms": "Latency, max ms",
    "leaderless_seconds": "No leader, s",
    "unavailable_seconds": "No live leader, s",
    "lag": "Lag at the end",
    "violations": "Violations",
}
_HARMFUL = {"lost", "duplicated", "reordered", "failed", "skipped", "violations"}
_COLUMNS = 4


def exit_status(stopped: str | None, violated: bool, failed: bool = False) -> Status:
    """Also says on standard error what is amiss."""
    if violated:
        complain("error", "a run broke a Kafka guarantee (this is a bug in kafkasim)")
    if stopped == INTERRUPTED:
        complain("interrupted", "the results are those of the runs that finished")
        return Status.INTERRUPTED
    if stopped:
        complain("error", stopped)
    if violated:
        return Status.BROKEN
    if stopped:
        return Status.BAD_INPUT
    return Status.EXPECTATION_FAILED if failed else Status.FINE


def has_violations(compared: Data) -> bool:
    return any(report["violations"] for v in compared["variants"] for report in v["reports"])


def comparison(result: Data) -> Blocks:
    seeds, variants = result["seeds"], result["variants"]
    which = f"seed {seeds[0]}"
    if seeds[1:]:
        which = f"seeds {seeds[0]} to {seeds[-1]}; a range is from the least to the most"
    yield Text.assemble(text(result["scenario"], "bold"), f": {which}")
    violated = has_violations(result)
    for first in range(0, len(variants), _COLUMNS):
        shown = variants[first : first + _COLUMNS]
        grid = Table.grid(padding=(0, 3))
        grid.add_column(overflow="fold")
        for _ in shown:
            grid.add_column(justify="right", overflow="fold")
        for path in shown[0]["settings"]:
            values = (variant["settings"][path] for variant in shown)
            grid.add_row(*(text(words, "bold") for words in (path, *values)))
        if result["stopped"]:
            grid.add_row("Runs finished", *(f"{len(v['reports']):,}" for v in shown))
        for name, label in _OUTCOMES.items():
            if name != "violations" or violated:
                grid.add_row(label, *(_range(name, v["summary"]) for v in shown))
        yield grid


def _range(name: str, summary: Data | None) -> Text:
    if summary is None:
        return text("-")
    figures = summary[name]
    digits = int(isinstance(figures["max"], float) and figures["max"] < 100)
    ends = dict.fromkeys(f"{figures[end]:,.{digits}f}" for end in ("min", "max"))
    return text(" to ".join(ends), "red" if name in _HARMFUL and figures["max"] else "")


def exploration(result: Data) -> Blocks:
    runs = result["runs"]
    counts = f"{result['failures']:,} failed, {plural(result['violations'], 'violation')}"
    early = "; stopped early" if result["stopped"] else ""
    title = f": {plural(runs, 'run')} from seed {result['seed']}; {counts}{early}"
    yield Text.assemble(text(result["scenario"], "bold"), title)
    rows: list[list[Cell]] = [
        [kind, alarm(count, "yellow"), f"{count / runs:.0%}"]
        for kind, count in result["harm"].items()
        if runs
    ]
    yield from table(("Harm", "Runs", "Share"), rows)
    if example := result["example"]:
        yield from _example(example, shrunk=not result["stopped"])


def _example(example: Data, shrunk: bool) -> Blocks:
    faults = example["faults"]
    if not faults:
        yield text(
            "It fails with no fault at all. If its expectations describe its own timeline's faults,"
            " which explore leaves out, drop them with --set 'expect={}'."
        )
    which = "The smallest failure" if shrunk else "A failure, not shrunk"
    title = f"{which}: seed {example['seed']}, {len(faults)} of its"
    steps: list[tuple[Cell, Cell]] = [(fault["at"], _fault(fault)) for fault in faults]
    yield from section(f"{title} {plural(example['faults_drawn'], 'fault')}", steps)
    if failed := [indent(text(outcome["message"], "red")) for outcome in example["failed"]]:
        yield Group(text("Failed", "bold"), *failed)
    yield from tables.harm(example)


def _fault(fault: Data) -> str:
    told = ("at", "action", "target", "duration")
    details = (f" {name}={_plain(value)}" for name, value in fault.items() if name not in told)
    return f"{fault['action']} {fault['target']}{''.join(details)}, for {fault['duration']}"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
