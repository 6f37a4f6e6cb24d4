"""How `explain` tells its result."""

import json
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from kafkasim.cli.render import MAX_ROWS, Blocks, indent, more, pasteable, plural, section, text
from kafkasim.lab.drills.wording import figure, flags
from kafkasim.observe.report import Data
from kafkasim.spec.scenario import Scenario
from kafkasim.spec.timeline import Step

Lines = Iterator[RenderableType]


def explanation(result: Data, scenario: Scenario) -> Blocks:
    findings = result["findings"]
    early = "; stopped early" if result["stopped"] else ""
    counts = f"{plural(len(findings), 'finding')}, {plural(result['runs'], 'run')}{early}"
    yield Text.assemble(text(result["scenario"], "bold"), f": seed {result['seed']}; {counts}")
    if not findings and not result["stopped"]:
        yield text("The run has no findings, so there is nothing to explain.")
    for place, finding in enumerate(findings):
        alike = sum(other["count"] for other in findings if other["kind"] == finding["kind"])
        tried = [attempt for attempt in result["tried"] if attempt["finding"] == place]
        yield Group(
            text(f"{finding['kind']}: {finding['count']:,}", "yellow"),
            indent(text(finding["explanation"])),
        )
        yield Group(*_causes(finding["causes"], scenario))
        for cure in finding["cures"] or ():
            yield Group(*_cure(cure, finding, alike))
        if finding["cures"] == []:
            yield Group(*_no_cure(tried))
        elif finding["cures"] is None:
            yield indent(text("It stopped before it had tried the cures.", "dim"))
    yield from bugs(result)


def bugs(result: Data) -> Blocks:
    return section(
        "Violations: bugs in kafkasim; --json has the scenario that repeats each",
        [(bug["invariant"], text(bug["detail"], "red")) for bug in result["violations"][:MAX_ROWS]],
    )


def _causes(causes: list[int] | None, scenario: Scenario) -> Lines:
    if causes is None:
        yield indent(text("It stopped before it had found the causes.", "dim"))
    elif not causes:
        yield indent(Text.assemble(("Cause: ", "bold"), "it happens with no timeline step at all."))
    else:
        steps = "these steps together are" if causes[1:] else "this step is"
        yield indent(Text.assemble(("Cause: ", "bold"), f"{steps} enough."))
        for place in causes[:MAX_ROWS]:
            yield indent(text(f"timeline.{place}: {_step(scenario.timeline[place])}"), 4)
        yield from (indent(line, 4) for line in more(len(causes)))


def _step(step: Step) -> str:
    fields = {k: v for k, v in step.to_data().items() if k not in ("note", "expect")}
    start = [f"at {fields.pop('at')},", fields.pop("action"), ",".join(fields.pop("target", ()))]
    return " ".join(filter(None, [*start, *(f"{k}={_plain(v)}" for k, v in fields.items())]))


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cure(cure: Data, finding: Data, before: int) -> Lines:
    overall = "" if before == finding["count"] else ", over all findings of this kind"
    return cure_lines(cure, f"{finding['kind']}: from {before:,} to {cure['count']:,}{overall}")


def cure_lines(cure: Data, *gains: str) -> Lines:
    yield indent(Text.assemble(("Cure: ", "bold green"), text(cure["text"])))
    yield pasteable(flags(cure["set"]), 4)
    yield from (indent(text(gain), 4) for gain in gains)
    for name, (old, new) in cure["costs"].items():
        yield indent(text(f"worse: {name} from {figure(old)} to {figure(new)}"), 4)


def _no_cure(tried: list[Data]) -> Lines:
    why = "Nothing that was tried helps:" if tried else "No setting here bears on it."
    yield indent(Text.assemble(("No cure. ", "bold red"), why))
    for attempt in tried:
        yield pasteable(flags(attempt["set"]), 4)
        yield indent(text(attempt["why"], "dim"), 6)
