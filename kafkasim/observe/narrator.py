"""Decides what a lesson may truthfully say at each moment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any

from kafkasim.errors import suggestion
from kafkasim.observe.journal import Entry
from kafkasim.spec.expectations import look_up, matches
from kafkasim.spec.lesson import FIGURE, OF_THE_EVENT, Caption
from kafkasim.spec.reading.units import approximate_size
from kafkasim.spec.scenario import Scenario
from kafkasim_actors.events import Event

# Gives a report that has at least the section of that name.
Sections = Callable[[str], dict[str, Any]]
NOTE_SECONDS = 5  # Then a note gives way to any caption that still holds.


@dataclass
class _Line:
    caption: Caption
    event: Entry | None = None  # The latest that `after` matched.
    turn: int = 0  # It was the nth thing said; 0 until then.
    over: bool = False  # The fault that it told of has ended.


class Narrator:
    """A journal listener. It also follows plain notes, which are tied only to the clock."""

    def __init__(self, scenario: Scenario) -> None:
        """Raises InputError for a caption that names an event or a field that does not exist."""
        captions = scenario.lesson.captions if scenario.lesson else ()
        for place, caption in enumerate(captions):
            if problem := _unknown_in(caption):
                raise scenario.error(("lesson", "captions", place), problem)
        self._lines = [_Line(caption) for caption in captions]
        self._turns = 0
        self._note: Entry | None = None
        self._note_turn = 0
        self._note_fault: int | None = None
        self._telling = False

    @property
    def has_more(self) -> bool:
        return not all(line.turn for line in self._lines)

    def __call__(self, entry: Entry) -> None:
        match entry["type"]:
            case "note" if not self._telling:
                self._turns += 1
                self._note, self._note_turn, self._note_fault = entry, self._turns, None
            case "fault_started" if self._note and self._note["id"] == entry["id"] - 1:
                self._note_fault = entry["fault"] if entry["at"] == self._note["at"] else None
            case "action_failed" if self._note and self._note["at"] == entry["at"]:
                self._note = None
            case "fault_healed":
                self._fault_ended(entry["fault"])
        for line in self._lines:
            wanted = line.caption.after
            if wanted and all(k in entry and matches(v, entry[k]) for k, v in wanted.items()):
                line.event, line.over = entry, False

    def tell(self, sections: Sections, say: Callable[[str], None]) -> None:
        """Say, once each, the captions that have come true."""
        self._telling = True
        for line in self._lines:
            if not line.turn and (text := _text(line, sections)):
                self._turns += 1
                line.turn = self._turns
                say(text)
        self._telling = False

    def current(self, sections: Sections, seconds: float) -> str | None:
        """The newest caption that holds now, with its figures as they are now."""
        untold = [line for line in reversed(self._lines) if not line.turn]
        told = sorted((line for line in self._lines if line.turn), key=lambda line: -line.turn)
        note = self._note if self._note_turn == self._turns else None
        for line in untold + told:
            if line.turn and note and seconds < note["at"] + NOTE_SECONDS:
                break
            # One that nothing keeps true does not come back once another has followed it.
            may_show = line.caption.while_ or line.turn in (0, self._turns)
            if may_show and (text := _text(line, sections)):
                return text
        return note["message"] if note else None

    def _fault_ended(self, fault: int) -> None:
        if fault == self._note_fault:
            self._note = None
        for line in self._lines:
            if line.event and line.event["type"] == "fault_started":
                line.over |= line.event["fault"] == fault


def _with_subclasses(kinds: list[type[Event]]) -> Iterator[type[Event]]:
    for kind in kinds:
        yield kind
        yield from _with_subclasses(kind.__subclasses__())


def _unknown_in(caption: Caption) -> str | None:
    if not caption.after:
        return None
    name = str(caption.after["type"])
    kinds = {kind.type: kind for kind in _with_subclasses(Event.__subclasses__())}
    if name not in kinds:
        return f"there is no event {name}{suggestion(name, kinds)}"
    known = ["type", "node", "at", *(field.name for field in fields(kinds[name]))]
    figures = (path for path in FIGURE.findall(caption.text) if path.startswith(OF_THE_EVENT))
    for used in (*caption.after, *(path.removeprefix(OF_THE_EVENT) for path in figures)):
        if used not in known:
            return f"the event {name} has no {used}; it has {', '.join(known)}"
    return None


def _text(line: _Line, sections: Sections) -> str | None:
    """None unless it is true, and every figure in it exists."""
    caption, event = line.caption, line.event
    if line.over or (caption.after and not event):
        return None

    def value(path: str) -> Any:
        if event and path.startswith(OF_THE_EVENT):
            return event[path.removeprefix(OF_THE_EVENT)]
        return look_up(sections(path.partition(".")[0]), path)

    try:
        if all(matches(wanted, value(path)) for path, wanted in caption.while_.items()):
            return FIGURE.sub(lambda found: _figure(value(found[1]), found[1]), caption.text)
    except LookupError:
        pass
    return None


def _figure(value: object, path: str = "") -> str:
    match value:
        case None:
            raise LookupError
        case list():
            return ", ".join(map(_figure, value)) or "none"
        case int() if path.endswith("_bytes"):
            return approximate_size(value)
        case int() | float():
            return f"{value:,.1f}".removesuffix(".0")
    return str(value)
