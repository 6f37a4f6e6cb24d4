"""How `drill` tells its result."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from kafkasim.cli.explanation import bugs, cure_lines
from kafkasim.cli.render import Blocks, indent, plural, section, table, text
from kafkasim.lab.drills import wording
from kafkasim.observe.report import Data

_STYLES = {True: "green", False: "bold red", None: "yellow"}
_MOST_FINDINGS = 2


def scorecard(result: Data) -> Blocks:
    drills = result["drills"]
    counts = f"{wording.tally(result)}; {plural(result['runs'], 'run')}"
    yield Text.assemble(text(result["scenario"], "bold"), f": seed {result['seed']}; {counts}")
    yield from table(
        ("Drill", "Result", "Worst case", *wording.COLUMNS.values()), list(map(_row, drills)), 3
    )
    for drill in drills:
        if drill["passed"] is False:
            yield Group(*_failure(drill))
    unplayed = [(each["name"], each["reason"]) for each in drills if each["passed"] is None]
    yield from section("Not played", unplayed)
    harmed = [(d["name"], wording.other_harm(d)) for d in drills if d["passed"] and d["findings"]]
    yield from section("Findings in drills that passed", harmed)
    outage = f"Each fault lasts {result['outage_seconds']:g} s; --outage changes that."
    yield from _list(
        "Pass marks: the most that is allowed; --mark changes them", wording.marks(result)
    )
    yield from _list("Notes", [outage, *result["notes"]])
    yield from bugs(result)


def _row(drill: Data) -> list[Text]:
    return [
        text(drill["name"]),
        text(wording.outcome(drill), _STYLES[drill["passed"]]),
        text(drill["worst_case"] or "-"),
        *(
            text(cell, "red" if wording.is_past_mark(drill, drill, figure) else "")
            for figure, cell in wording.cells(drill).items()
        ),
    ]


def _failure(drill: Data) -> Iterator[RenderableType]:
    yield text(f"{drill['name']} failed", "bold red")
    yield indent(text(wording.worst_case(drill)))
    yield indent(Text.assemble(("Why: ", "bold"), text(f"{drill['reason']}.")))
    for finding in drill["findings"][:_MOST_FINDINGS]:
        yield indent(text(finding["explanation"], "dim"), 4)
    for cure in drill["cures"] or ():
        yield from cure_lines(cure)
    if drill["cures"] is None:
        yield indent(text("It stopped before it had tried the cures.", "dim"))
    elif not drill["cures"]:
        tried = f"{plural(len(drill['tried']), 'change')} did not help; --json lists them."
        more = " kafkasim explain looks further, on the case that --save writes."
        yield indent(Text.assemble(("No cure found. ", "bold red"), tried + more))


def _list(title: str, lines: list[str]) -> Blocks:
    if lines:
        yield Group(text(title, "bold"), *(indent(text(line)) for line in lines))
