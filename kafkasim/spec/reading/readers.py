"""Reads plain values from input. Each reader raises ValueError with what it wanted.

Scalars from a file arrive as the text that was written, so the field decides what they mean.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kafkasim.errors import suggestion
from kafkasim.spec.reading.problems import FieldError, within, wrong
from kafkasim.spec.reading.units import as_number
from kafkasim_protocol.names import topic_name_problem
from kafkasim_protocol.settings.values import INT_MAX, quote

T = TypeVar("T")
Reader = Callable[[object], T]

FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ONLY_ONE = "; only one topic goes here, unlike in a client's topics, which take a list in brackets"


def integer(low: int = 0, high: int = INT_MAX) -> Reader[int]:
    def read(value: object) -> int:
        number = as_number(value)
        if number is None or number.denominator != 1:
            raise wrong("a whole number", value)
        if number < low:
            raise wrong(f"at least {low:,}", value)
        if number > high:
            raise wrong(f"within the limit of {high:,}", value)
        return int(number)

    return read


def number(high: int, unit: str = "") -> Reader[float]:
    """A reader of numbers from 0 to `high`."""

    def read(value: object) -> float:
        exact = as_number(value)
        if exact is None or exact < 0:
            raise wrong("a number that is not negative", value)
        if exact > high:
            raise wrong(f"within the limit of {high:,} {unit}".strip(), value)
        if 0 < exact * 10**9 < 1:
            raise wrong("0 or at least 1e-9", value)
        return float(exact)

    return read


def flag(value: object) -> bool:
    word = str(value).strip().lower() if isinstance(value, str | bool) else ""
    if word not in FLAGS:
        raise wrong("true or false", value)
    return FLAGS[word]


def text(value: object) -> str:
    if value is None or isinstance(value, bool):
        raise wrong("text; put a word such as null or true in quotes", value)
    if not isinstance(value, str | int | float):
        raise wrong("text", value)
    if re.search("[\ud800-\udfff]", str(value)):
        raise wrong("valid Unicode text", value)
    return str(value)


def name(value: object) -> str:
    """Text that identifies something, and so turns up in logs, labels and reports."""
    word = text(value).strip()
    if not (0 < len(word) <= 300 and word.isprintable()):
        raise wrong("a name of 1 to 300 printable characters", value)
    return word


def keyword(*words: str) -> Reader[str]:
    """A reader of one of `words`, in any letter case."""

    def read(value: object) -> str:
        word = value.strip().lower().replace("-", "_") if isinstance(value, str) else ""
        if word not in words:
            error = wrong(f"one of {', '.join(words)}", value)
            raise ValueError(f"{error}{suggestion(word, words)}")
        return word

    return read


def topic_name(value: object, *, in_list: bool = False) -> str:
    """A name that Kafka takes for a topic. With `in_list`, the field could hold several."""
    topic = name(value)
    problem = topic_name_problem(topic)
    if problem is None:
        return topic
    hint = ""
    if len(words := list_items(topic)) > 1:
        hint = brackets_hint(words) if in_list else _ONLY_ONE
    raise ValueError(f"INVALID_TOPIC_EXCEPTION: {problem} (got {quote(topic)}){hint}")


def list_items(text: str) -> list[str]:
    """The items, if this text was meant as a list."""
    return re.findall(r"""[^\s,;|\[\]'"]+""", text)


def brackets_hint(items: list[str]) -> str:
    return f"; a list goes in brackets, with no quotes around it: [{', '.join(items)}]"


def partition_name(value: object) -> str:
    match = re.fullmatch(r"([^/]+)/([0-9]{1,9})", name(value))
    if match is None:
        raise wrong("a topic and a partition number, such as orders/0", value)
    return f"{topic_name(match[1])}/{int(match[2])}"


def listed(item: Reader[T], *, empty: bool = False, unique: bool = False) -> Reader[tuple[T, ...]]:
    """A reader of a list. A lone value counts as a list of one."""

    def read(value: object) -> tuple[T, ...]:
        values = value if isinstance(value, list | tuple) else [value]
        if not values and not empty:
            raise ValueError("must not be an empty list")
        found, seen = [], set()
        for index, each in enumerate(values):
            with within(*([index] if values is value else [])):
                found.append(item(each))
                if unique:
                    if found[-1] in seen:
                        raise ValueError(f"{found[-1]} is listed twice")
                    seen.add(found[-1])
        return tuple(found)

    return read


def mapping(value: object) -> dict[str, Any]:
    """Read a mapping with names for keys. An empty section is an empty mapping."""
    if value is None or value == []:
        return {}
    if not isinstance(value, Mapping):
        raise wrong("a mapping of names to values", value)
    found = {}
    for key, item in value.items():
        try:
            word = name(key)
        except ValueError as error:
            raise FieldError((str(key),), f"this key {error}") from None
        if word in found:
            raise FieldError((str(key),), "is given twice")
        found[word] = item
    return found
