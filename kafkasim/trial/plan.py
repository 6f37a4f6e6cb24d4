"""What a user asks of a trial."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kafkasim.errors import InputError
from kafkasim.gateway.security import Security
from kafkasim.spec.loader import parse_duration
from kafkasim.spec.scenario import Scenario
from kafkasim.trial.inputs import Input
from kafkasim.trial.matching import Match
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import INTERNAL_TOPICS, topic_name_problem

EXACTLY_ONCE = "exactly-once"
PROMISES = ("at-least-once", EXACTLY_ONCE)
LONGEST_WAIT = 3600


@dataclass(frozen=True)
class Plan:
    """Times are real seconds."""

    command: tuple[str, ...]
    scenario: Scenario
    promise: str
    reads: str | None
    writes: tuple[str, ...]
    handled: str | None  # The file of ids that stands in for an output topic.
    sent: str | None  # The file of ids that stands in for an input topic.
    input: Input
    match: Match
    folder: Path
    instances: int = 1
    ordered: bool = False
    fresh_ids: bool = False
    records: int | None = None  # How many the first run feeds. Otherwise the pace decides.
    bad_record: bytes | None = None
    strikes: tuple[str, ...] = ()  # Empty means all the usual ones.
    patience: float = 30
    grace: float = 5
    outage: float = 16
    kafka_port: int = 0
    security: Security = field(default_factory=Security)


def filled(text: str, values: Mapping[str, str]) -> str:
    """Replace each {name}. Other braces stay, as an argument may well be JSON or a script."""
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", value)
    return text


def read_promise(text: str) -> str:
    promise = re.sub(r"[ _]", "-", text.strip().lower())
    if promise not in PROMISES:
        raise InputError(f"--promise: must be {' or '.join(PROMISES)}, not {text[:80]!r}")
    return promise


def read_topics(
    reads: str | None, writes: Sequence[str], handled: str | None, sent: str | None
) -> list[str]:
    """All of the application's topics, once it is clear that there is something to compare."""
    if (reads is None) == (sent is None):
        raise InputError("give either --reads TOPIC or, for a producer with no input, --sent FILE")
    if bool(writes) == (handled is not None):
        raise InputError("give either --writes TOPIC or, for a consumer alone, --handled FILE")
    if reads is None and not writes:
        raise InputError("--sent: needs --writes, the topic that it sends to")
    if reads in writes:
        raise InputError("--writes: must not be the topic of --reads")
    for option, path in {"--handled": handled, "--sent": sent}.items():
        if path is not None and (not path or (Path(path).exists() and not Path(path).is_file())):
            raise InputError(f"{option}: {path!r} is not a plain file")
    topics = [("--writes", name) for name in writes] + [("--reads", reads)] * (reads is not None)
    for option, name in topics:
        if problem := topic_name_problem(name or ""):
            raise InputError(f"{option}: {problem}")
        if name in INTERNAL_TOPICS:
            raise InputError(f"{option}: {name} is one of Kafka's own topics")
    return [name for _, name in topics if name]


def read_seconds(option: str, text: str) -> float:
    try:
        seconds = parse_duration(text, SECOND) / SECOND
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if not 0 < seconds <= LONGEST_WAIT:
        raise InputError(f"{option}: must be more than zero, and at most an hour")
    return seconds


def new_folder(parent: Path | None) -> Path:
    """One of this trial's own, so that no earlier output is overwritten."""
    try:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="kafkasim-trial-", dir=parent)).absolute()
    except OSError as error:
        raise InputError(f"--logs: cannot write to {parent}: {error.strerror}") from None
