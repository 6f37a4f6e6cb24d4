"""Every setting name that real Kafka has, modelled here or not."""

from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal, get_args

Kind = Literal["broker", "topic", "producer", "consumer"]

# Kafka hands everything under these to a listener or a plug-in, so any ending is real.
_PREFIXES = {
    "broker": ("listener.name.", "rsm.config.", "rlmm.config.", "config.providers"),
    "topic": (),
    "producer": ("config.providers",),
    "consumer": ("config.providers",),
}


@cache
def _sections() -> dict[str, list[str]]:
    text = Path(__file__).with_name("names.txt").read_text(encoding="utf-8")
    sections = (section.split("]") for section in text.split("\n[")[1:])
    return {heading: names.split() for heading, names in sections}


@cache
def _names(section: str) -> frozenset[str]:
    return frozenset(_sections()[section])


def is_real(kind: Kind, name: str) -> bool:
    return name in _names(kind) or name.startswith(_PREFIXES[kind])


def is_dynamic(name: str) -> bool:
    """Whether this broker setting can be changed on a running broker."""
    if name.startswith("listener.name."):
        return any(name.endswith(f".{dynamic}") for dynamic in _sections()["dynamic"])
    return name in _names("dynamic")


def why_unknown(kind: Kind, name: str, synonym: str | None) -> str:
    """Explain a name that is not real for this kind. `synonym` is its equivalent that is."""
    others = [other for other in get_args(Kind) if is_real(other, name)]
    if others:
        cause = f"is a {' or '.join(others)} setting, not a {kind} setting"
        return f"{cause}; here it is called {synonym}" if synonym else cause
    close = get_close_matches(name[:100].lower(), _sections()[kind], n=1)
    cause = f"Kafka has no such {kind} setting"
    return f"{cause}; did you mean {close[0]}?" if close else cause
