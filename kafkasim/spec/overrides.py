"""Applies `--set PATH=VALUE` to a scenario's data, before it is validated."""

import re
from typing import Any

from kafkasim.spec.clients import ConsumerSpec, ProcessorSpec, ProducerSpec
from kafkasim.spec.groups import GroupSpec
from kafkasim.spec.reading.document import plain_copy, read_document
from kafkasim.spec.reading.fields import Model
from kafkasim.spec.reading.problems import FieldError, FieldPath, within
from kafkasim.spec.report_paths import resolve
from kafkasim.spec.topics import TopicSpec

_NAMED: dict[FieldPath, type[Model]] = {
    ("topics",): TopicSpec,
    ("producers",): ProducerSpec,
    ("consumers",): ConsumerSpec,
    ("processors",): ProcessorSpec,
    ("groups",): GroupSpec,
}

_LISTS = (("timeline",), ("cluster", "brokers"), ("cluster", "controllers"))


def read_value(text: str) -> Any:
    """Read a value from a command line: YAML if bracketed, quoted or null, else as it stands."""
    text = text.strip()
    if text.startswith(("[", "{", '"', "'")) or text.lower() in ("", "~", "null"):
        return plain_copy(read_document(text.encode(errors="surrogatepass")))
    return text


def apply_override(data: dict[str, Any], override: str) -> FieldPath:
    """Change `data` in place, and give the path of what is new in it. Raises FieldError."""
    target, equals, text = override.partition("=")
    parts = re.sub(r"\[([0-9]+)\]", r".\1", target.strip()).split(".")
    if not equals or not all(parts):
        raise FieldError((target,), "must have the form PATH=VALUE, such as duration=5m")
    with within(target):
        value = read_value(text)
    node: Any = data
    path: FieldPath = ()
    created: FieldPath = ()
    while True:
        key, parts = _step(node, path, parts)
        path += (key,)
        if not parts:
            node[key] = value
            return created or path
        child = node.get(key) if isinstance(node, dict) else node[key]
        if child is None or (parts in (["min"], ["max"]) and not isinstance(child, dict)):
            child = node[key] = [] if path in _LISTS else {}
            created = created or path
        elif not isinstance(child, dict | list):
            raise FieldError(path, f"is a single value, so it has no {parts[0]}")
        node = child


def _step(node: Any, path: FieldPath, parts: list[str]) -> tuple[str | int, list[str]]:
    """Take the next key off `parts`. Where keys contain dots, it spans several."""
    if isinstance(node, list):
        if not re.fullmatch(r"[0-9]{1,9}", parts[0]) or int(parts[0]) > len(node):
            cause = f"must be an index from 0 to {len(node)}, which adds an item"
            raise FieldError((*path, parts[0]), cause)
        if int(parts[0]) == len(node):
            node.append(None)
        return int(parts[0]), parts[1:]
    width = 1
    is_name = path[:-1] in _NAMED  # A topic may be called config or expect.
    if path in _NAMED:
        width = _name_width(node, _NAMED[path], parts)
    elif path[-1:] == ("config",) and not is_name:
        width = len(parts)
    elif path[-1:] == ("expect",) and not is_name:
        is_bound = parts[-1] in ("min", "max") and resolve(".".join(parts[:-1])) is not None
        width = len(parts) - is_bound
    return ".".join(parts[:width]), parts[width:]


def _name_width(section: dict[str, Any], spec: type[Model], parts: list[str]) -> int:
    """How many parts are the name of a topic or client. A name that exists is preferred."""
    widths = range(1, len(parts) + 1)
    existing = [width for width in widths if ".".join(parts[:width]) in section]
    before_field = [width for width in widths[:-1] if parts[width] in spec.model_fields]
    certain = [width for width in existing if width in before_field or width == len(parts)]
    # With no field in sight, the last part is more likely a misspelt one than part of a name.
    return (certain[::-1] or before_field or existing[::-1] or [max(len(parts) - 1, 1)])[0]
