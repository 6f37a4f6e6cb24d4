"""What `kafkasim alerts` prints."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from kafkasim.cli.render import Blocks, Cell, plural, section, text
from kafkasim.errors import listing
from kafkasim.observe.report import Data
from kafkasim.spec.reading.units import format_duration
from kafkasim_actors.kernel.time import SECOND

MAX_LINES = 60
_STYLES = {"fault": "yellow", "harm": "red", "fires": "bold", "ends": "green"}

Row = tuple[Cell, Cell]
Line = tuple[float, str, str]  # When, of which kind, and what.


def results(found: Data) -> Blocks:
    alerts = _with_distinct_names(found["alerts"])
    telling = [alert for alert in alerts if not alert["blind"]]
    fired = sum(bool(alert["fired"]) for alert in alerts)
    yield text(
        f"{found['scenario']}: {_span(found['time'])} with seed {found['seed']}, scraped every"
        f" {_span(found['scrape_interval'])}. {fired:,} of {plural(len(alerts), 'alert')} fired.",
        "bold",
    )
    lines = [*_faults(found), *_harm(found), *(line for a in telling for line in _firings(a))]
    yield from section("Timeline", list(_timeline(lines)))
    unnoticed = [h for h in found["harm"] if not h["alerts"] and not h["routine"]]
    yield from section(
        "Harm during which nothing fired",
        list(_capped([(_between(harm), f"{harm['message']}.") for harm in unnoticed])),
    )
    told = set()
    for title, rows in (
        ("Rules that were pending, and never fired", _too_patient),
        ("Rules that can never fire", _never),
        ("Rules that fire whatever the cluster does, and so count for nothing above", _always),
        ("Rules to look at", _doubtful),
    ):
        remarks = {alert["name"]: " ".join(rows(alert)) for alert in alerts}
        told |= {name for name, remark in remarks.items() if remark}
        yield from section(title, [("-", f"{n}: {words}") for n, words in remarks.items() if words])
    if quiet := [a["name"] for a in alerts if not a["fired"] and a["name"] not in told]:
        yield text(f"Quiet throughout: {listing(quiet, most=20)}.")


def _with_distinct_names(alerts: list[Data]) -> list[Data]:
    counts = Counter(alert["name"] for alert in alerts)
    return [
        alert | {"name": f"{alert['name']} ({alert['file']}, line {alert['line']})"}
        if counts[alert["name"]] > 1
        else alert
        for alert in alerts
    ]


def _faults(found: Data) -> Iterator[Line]:
    return ((entry["at"], "fault", entry["message"]) for entry in found["faults"])


def _harm(found: Data) -> Iterator[Line]:
    for harm in found["harm"]:
        remark = ", which is routine" if harm["routine"] else ""
        if not harm["routine"] and harm["alerts"] and harm["first_alert_at"] > harm["from"]:
            remark = f"; the first alert came {harm['first_alert_at'] - harm['from']:,.0f} s in"
        yield harm["from"], "harm", f"{harm['message']}{remark}."


def _firings(alert: Data) -> Iterator[Line]:
    """A rule's alerts that overlap are told as one, since there may be one for each partition."""
    episodes: list[list[Data]] = []
    until, standing = -1, None
    for period in alert["fired"]:
        if period["standing"] != standing or period["from"] > until:
            episodes.append([])
            until, standing = -1, period["standing"]
        episodes[-1].append(period)
        until = max(until, period["to"])
    for first, *others in episodes:
        severity, notes = first["labels"].get("severity"), first["annotations"]
        said = next(
            (notes[key] for key in ("summary", "message", "description") if key in notes), ""
        )
        words = alert["name"] + (f" ({severity})" if severity else "")
        words += f": {' '.join(said.split())}" if said else ""
        words += f" (and {len(others):,} more)" if others else ""
        words += " [true from the start, so it covers no fault's harm]" * first["standing"]
        yield first["from"], "fires", words
        if all(period["ended"] for period in (first, *others)):
            yield max(period["to"] for period in (first, *others)), "ends", alert["name"]


def _timeline(lines: list[Line]) -> Iterator[Row]:
    """If it is too long, the first line of each rule and the first lines of the rest stay."""
    lines.sort(key=itemgetter(0))
    firsts = {(kind, words.split()[0]): (at, kind, words) for at, kind, words in reversed(lines)}
    shown = set(lines[:MAX_LINES]) | {line for line in firsts.values() if line[1] == "fires"}
    for at, kind, words in (line for line in lines if line in shown):
        yield text(f"{at:,.0f} s  {kind:>5}", _STYLES[kind]), words
    if left_out := sum(line not in shown for line in lines):
        yield "", text(f"and {left_out:,} more; --json has them all", "dim")


def _capped(rows: list[Row]) -> Iterator[Row]:
    yield from rows[:MAX_LINES]
    if len(rows) > MAX_LINES:
        yield "", text(f"and {len(rows) - MAX_LINES:,} more; --json has them all", "dim")


def _too_patient(alert: Data) -> Iterator[str]:
    if alert["pending"] and not alert["fired"] and not alert["blind"]:
        longest = max(alert["pending"], key=lambda period: period["to"] - period["from"])
        held = longest["to"] - longest["from"]
        yield f"It waits for {_span(alert['for'])}, and its condition held for at most"
        yield f"{held:,.0f} s ({_between(longest)})."
        if not all(period["ended"] for period in alert["pending"]):
            yield "It was still pending when the run ended; --set duration=... runs longer."


def _never(alert: Data) -> Iterator[str]:
    if not alert["can_fire"]:
        yield from alert["notes"]


def _always(alert: Data) -> Iterator[str]:
    if alert["blind"] and (alert["fired"] or alert["pending"]):
        yield from alert["notes"] or ["It reads no metric."]


def _doubtful(alert: Data) -> Iterator[str]:
    if alert["error"]:
        yield "It was left out, because an evaluation failed."
    elif alert["can_fire"] and not any(_always(alert)):
        yield from alert["notes"]
        if empty := alert["empty_labels"]:
            yield f"It groups by or quotes {listing(empty)}, which its metrics do not have."


def _between(period: Data) -> str:
    since, until = f"{period['from']:,.0f}", f"{period['to']:,.0f}"
    return f"{since} s" if since == until else f"{since} to {until} s"


def _span(seconds: float) -> str:
    return format_duration(round(seconds * SECOND))
