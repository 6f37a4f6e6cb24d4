"""The scorecard as one web page, which needs no script and loads nothing."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from kafkasim.lab.drills import wording
from kafkasim.lab.drills.chart import chart
from kafkasim.lab.drills.markup import tag
from kafkasim.observe.report import Data
from kafkasim.spec.writer import to_yaml

_CLASSES = {True: "passed", False: "failed", None: "unplayed"}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --dim: #5b6675; --paper: #fff; --line: #d8dde4;
  --tint: #eef1f5; --bad: #b42318; --good: #067647; --warn: #b26a00; --pause: #2458c5 }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --dim: #9aa5b3; --paper: #14181e;
  --line: #343c47; --tint: #222933; --bad: #ff8a7d; --good: #5fd39a; --warn: #f0b455;
  --pause: #82aaff } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin-bottom: .2rem } h3 { font-size: 1rem; margin-bottom: .2rem }
section { border-top: 1px solid var(--line); margin-top: 2rem; break-inside: avoid }
a { color: inherit } summary { cursor: pointer; color: var(--dim) } details { margin: .4rem 0 }
.wide { overflow-x: auto } table { border-collapse: collapse; width: 100%; margin: .6rem 0 }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid var(--line);
  overflow-wrap: normal }
td.words { overflow-wrap: anywhere; min-width: 7rem }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.passed { color: var(--good) } .failed { color: var(--bad); font-weight: 600 }
.unplayed, .dim { color: var(--dim) } h2 span { font-size: .9rem; margin-left: .6rem }
pre { background: var(--tint); padding: .6rem; white-space: pre-wrap; font-size: 13px }
svg { width: 100%; min-width: 34rem; font-size: 12px } svg text { fill: var(--dim) }
svg .fault { fill: var(--tint) } svg .axis { stroke: var(--line) }
svg .unwritable { --colour: var(--bad) } svg .under_replicated { --colour: var(--warn) }
svg .pause { --colour: var(--pause) } svg text.key { fill: var(--colour) }
polyline { fill: none; stroke: var(--colour); stroke-width: 2; stroke-linejoin: round }
polyline.under_replicated { stroke-dasharray: 5 3 }
"""


def page(result: Data) -> str:
    title = f"Drills on {result['scenario']}"
    style = Element("style")
    style.text = _STYLE
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        style,
    )
    about = f"Simulated by kafkasim, with seed {result['seed']}, in {result['runs']} runs."
    outage = f"Each fault lasts {result['outage_seconds']:g} s."
    bugs = [f"{bug['invariant']}: {bug['detail']}" for bug in result["violations"]]
    body = tag(
        "body",
        tag("h1", title),
        tag("p", tag("strong", f"{wording.tally(result)}. "), tag("span", about, class_="dim")),
        _table(("Drill", "Result", "Worst case"), list(map(_drill_row, result["drills"]))),
        *_list("Bugs in kafkasim, which put these results in doubt", bugs),
        *map(_drill, result["drills"]),
        *_list("Pass marks: the most that is allowed", wording.marks(result)),
        *_list("Notes", [outage, *result["notes"]]),
        *_list("Warnings", result["warnings"]),
    )
    html = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{html}\n"


def _list(title: str, lines: list[str]) -> Iterator[Element]:
    if lines:
        yield tag("section", tag("h2", title), tag("ul", *(tag("li", line) for line in lines)))


def _table(headings: tuple[str, ...], rows: list[Element]) -> Element:
    words = (tag("th", heading) for heading in headings)
    numbers = (tag("th", heading, class_="number") for heading in wording.COLUMNS.values())
    return tag("div", tag("table", tag("tr", *words, *numbers), *rows), class_="wide")


def _row(drill: Data, scored: Data, name: Element | str, words: str) -> Element:
    """`scored` is the drill itself or one of its cases."""
    figures = (
        tag("td", cell, class_="number" + " failed" * wording.is_past_mark(drill, scored, figure))
        for figure, cell in wording.cells(scored).items()
    )
    result = tag("td", wording.outcome(drill | scored), class_=_CLASSES[scored["passed"]])
    return tag("tr", tag("td", name), result, tag("td", words, class_="words"), *figures)


def _drill_row(drill: Data) -> Element:
    link = tag("a", drill["name"], href=f"#{drill['name']}")
    return _row(drill, drill, link, drill["worst_case"] or "-")


def _drill(drill: Data) -> Element:
    result = tag("span", wording.outcome(drill), class_=_CLASSES[drill["passed"]])
    parts = [tag("p", drill["reason"])] if drill["passed"] is None else _played(drill)
    return tag("section", tag("h2", drill["name"], " ", result), *parts, id=drill["name"])


def _played(drill: Data) -> Iterator[Element]:
    yield tag("p", wording.worst_case(drill))
    if drill["reason"]:
        yield tag("p", tag("strong", "Why: "), f"{drill['reason']}.")
    if drill["chart"]["at"]:
        yield tag("div", chart(drill["chart"], drill["name"]), class_="wide")
    for cure in drill["cures"] or ():
        yield tag("p", tag("strong", "Cure: "), cure["text"])
        yield tag("pre", wording.flags(cure["set"]))
        for name, (old, new) in cure["costs"].items():
            change = f"from {wording.figure(old)} to {wording.figure(new)}"
            yield tag("p", f"It makes {name} worse, {change}.", class_="dim")
    if drill["cures"] == [] and not drill["passed"]:
        yield tag(
            "p", f"No cure was found among the {len(drill['tried'])} changes that were tried."
        )
    if drill["findings"]:
        told = (tag("li", finding["explanation"]) for finding in drill["findings"])
        yield tag(
            "details", tag("summary", f"Findings: {wording.other_harm(drill)}"), tag("ul", *told)
        )
    rows = [_row(drill, c, c["name"], ", ".join(c["alike"]) or "-") for c in drill["cases"]]
    yield tag(
        "details", tag("summary", "All cases"), _table(("Case", "Result", "Stands for"), rows)
    )
    if not drill["passed"]:
        lines = [tag("span", line) for line in to_yaml(drill["scenario"]).splitlines()]
        for line in lines:
            line.tail = "\n"
        yield tag("details", tag("summary", "The worst case, as a scenario"), tag("pre", *lines))
