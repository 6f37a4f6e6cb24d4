"""Single setting values: Kafka's string form, and parsers that read it back.

A parser takes the string form and raises ValueError with what the value must be.
"""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal

INT_MAX = 2**31 - 1
LONG_MAX = 2**63 - 1

Parser = Callable[[str], object]

# The exponent is short so that "1e999999999" is never expanded.
_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)


class ConfigError(ValueError):
    """A setting that Kafka would refuse, or whose effect cannot be simulated."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name = name
        self.cause = cause

    def __str__(self) -> str:
        plain = self.name.isprintable() and 0 < len(self.name) <= 100
        return f"{self.name if plain else quote(self.name)}: {self.cause}"


def quote(text: str) -> str:
    """Show a user's text in a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def as_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Give each value as it would be written in a Kafka properties file."""
    return {name: _as_string(name, value) for name, value in values.items()}


def _as_string(name: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(_scalar_as_string(name, item) for item in value)
    return _scalar_as_string(name, value)


def _scalar_as_string(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | int | float):
        return str(value).strip()
    raise ConfigError(name, "must be text, a number, true, false or a flat list of these")


def read_number(text: str) -> Decimal | None:
    """Read a finite decimal number exactly; None if the text is anything else."""
    return Decimal(text) if len(text) <= 100 and _NUMBER.fullmatch(text) else None


def integer(low: int = -INT_MAX - 1, high: int = INT_MAX) -> Parser:
    """A parser for Kafka's INT."""

    def parse(text: str) -> int:
        number = read_number(text)
        if number is None or number != int(number):
            raise ValueError("must be a whole number with no unit")
        if number < low:
            raise ValueError(f"must be at least {low}")
        if number > high:
            raise ValueError(f"must be at most {high}")
        return int(number)

    return parse


def long(low: int = -LONG_MAX - 1) -> Parser:
    """A parser for Kafka's LONG."""
    return integer(low, LONG_MAX)


def ratio(text: str) -> float:
    number = read_number(text)
    if number is None or not 0 <= number <= 1:
        raise ValueError("must be a number from 0 to 1")
    return float(number)


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("must be true or false")
    return text.lower() == "true"


def optional(parser: Parser) -> Parser:
    """A parser for which empty text means unset."""
    return lambda text: parser(text) if text else None


def items(text: str) -> tuple[str, ...]:
    """Split Kafka's LIST, which must not be empty here."""
    found = tuple(item.strip() for item in text.split(",") if item.strip())
    if not found:
        raise ValueError("must list at least one item")
    return found


def cleanup_policies(text: str) -> tuple[str, ...]:
    """With none, the log is kept for ever."""
    policies = tuple(dict.fromkeys(items(text.lower()))) if text else ()
    if not set(policies) <= {"delete", "compact"}:
        raise ValueError("must be delete, compact or both")
    return policies
