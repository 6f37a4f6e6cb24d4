"""kafkasim status"""

import json

from kafkasim.cli.options import DEFAULT_URL, AsJson, Token, Url


def status(url: Url = DEFAULT_URL, token: Token = None, as_json: AsJson = False) -> None:
    """Show the state of a running service."""
    from rich.text import Text

    from kafkasim.cli import tables
    from kafkasim.cli.client import call
    from kafkasim.cli.render import seconds, show, text

    report = call(url, token, "/api/state", "digest")
    if as_json:
        print(json.dumps(report, indent=2))
        return
    clock = call(url, token, "/api/clock", "actual_speed")
    pace = "paused" if clock["paused"] else f"running at {clock['speed']:g}x"
    if not clock["paused"] and clock["actual_speed"] < 0.9 * clock["speed"]:
        pace += f" (reaching {clock['actual_speed']:g}x)"
    active = report["controller"]["active"]
    title = Text.assemble(
        text(report["scenario"], "bold"),
        f": seed {report['seed']}, at {seconds(round(report['time'], 1))}, {pace}; ",
        text(f"{active} is active") if active else text("no active controller", "red"),
    )
    parts = (
        *(tables.faults, tables.brokers, tables.partitions, tables.producers),
        *(tables.groups, tables.processors, tables.records, tables.harm),
    )
    show([title, *(block for part in parts for block in part(report))])
