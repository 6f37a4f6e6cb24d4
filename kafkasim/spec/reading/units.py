"""Numbers, durations, sizes and bandwidths, as people write them."""

import re
from decimal import Decimal
from fractions import Fraction
from itertools import count

from kafkasim.spec.limits import MAX_DAYS
from kafkasim.spec.reading.problems import wrong
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.settings.values import LONG_MAX, read_number

_NANOSECONDS = {
    "d": 86_400 * SECOND,
    "h": 3600 * SECOND,
    "m": 60 * SECOND,
    "s": SECOND,
    "ms": 10**6,
    "us": 10**3,
    "ns": 1,
}
_SPELT_OUT = {
    "d": ("day", "days"),
    "h": ("hour", "hours"),
    "m": ("min", "mins", "minute", "minutes"),
    "s": ("", "sec", "secs", "second", "seconds"),
    "ms": ("millisecond", "milliseconds"),
    "us": ("\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"),
}
_TIME_UNITS = _NANOSECONDS | {
    word: _NANOSECONDS[unit] for unit, words in _SPELT_OUT.items() for word in words
}
_BYTES = {
    "TiB": 2**40,
    "TB": 10**12,
    "GiB": 2**30,
    "GB": 10**9,
    "MiB": 2**20,
    "MB": 10**6,
    "KiB": 2**10,
    "kB": 10**3,
    "B": 1,
}
_SIZE_UNITS = {unit.lower(): size for unit, size in _BYTES.items()} | {"": 1}
_QUANTITY = re.compile(r"(.*[\d.])\s*([^\W\d]*)")


def as_number(value: object) -> Fraction | None:
    """The exact value of a finite number, quoted or not; None for anything else."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    number = read_number(str(value).strip())
    return None if number is None else Fraction(number)


def _quantity(value: object, units: dict[str, int]) -> Fraction | None:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    match = _QUANTITY.fullmatch(text) if len(text) <= 100 else None
    if match is None or match[2].lower() not in units:
        return None
    number = as_number(match[1])
    return None if number is None else number * units[match[2].lower()]


def read_duration(value: object, tick: int | None) -> int:
    """Nanoseconds, from "1.5s", "3 ticks" or bare seconds. Ticks need `tick`, their length."""
    ticks = {} if tick is None else {"tick": tick, "ticks": tick}
    exact = _quantity(value, _TIME_UNITS | ticks)
    if exact is None:
        units = "ns, us, ms, s, m, h, d or ticks" if ticks else "ns, us, ms, s, m, h or d"
        raise wrong(f"a duration such as 90s: one number, then {units}", value)
    if exact < 0:
        raise wrong("a duration that is not negative", value)
    if 0 < exact < 1:
        raise wrong("at least 1ns, the clock's resolution", value)
    if exact > MAX_DAYS * _NANOSECONDS["d"]:
        raise wrong(f"within the limit of {MAX_DAYS:,} days", value)
    return round(exact)


def format_duration(nanoseconds: int) -> str:
    """Write a duration readably and exactly: "5m", "39.5s", "500us"."""
    for unit in ("d", "h", "m"):
        if nanoseconds and nanoseconds % _NANOSECONDS[unit] == 0:
            return f"{nanoseconds // _NANOSECONDS[unit]}{unit}"
    unit = next((u for u in ("s", "ms", "us", "ns") if nanoseconds >= _NANOSECONDS[u]), "s")
    return f"{Decimal(nanoseconds) / _NANOSECONDS[unit]:f}{unit}"


def read_size(value: object) -> int:
    """Bytes, from "10kB" or a bare number."""
    size = _quantity(value, _SIZE_UNITS)
    if size is None or not 0 <= size <= LONG_MAX:
        units = "B, kB, MB, GB, TB, KiB, MiB, GiB or TiB"
        raise wrong(f"a size such as 10kB: a number, then {units}", value)
    if size.denominator != 1:
        raise wrong("a whole number of bytes", value)
    return int(size)


def format_size(size: int) -> str:
    unit = next((unit for unit, each in _BYTES.items() if size and size % each == 0), "B")
    return f"{size // _BYTES[unit]}{unit}"


def approximate_size(size: float) -> str:
    """To three digits, for a sentence: "1.25 GB"."""
    unit = next((u for u in ("TB", "GB", "MB", "kB") if size >= 0.9995 * _BYTES[u]), "B")
    return f"{float(f'{size / _BYTES[unit]:.3g}'):,g} {unit}"


def round_up(number: float) -> int:
    """To 1, 2 or 5 times a power of ten."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step >= number))


def read_bandwidth(value: object) -> int:
    """Bytes a second, from "125MB/s" or a bare number."""
    size = value
    if isinstance(value, str):
        size = value.strip().lower().removesuffix("/s")
        # To network people Mb is megabits; reading it as MB would be eight times out.
        if re.search(r"[KMGT]i?b|(?i:bit|bps)", value):
            raise wrong("in bytes a second, not bits: 1 gigabit a second is 125MB/s", value)
    speed = _quantity(size, _SIZE_UNITS)
    if speed is None or not 1 <= speed <= LONG_MAX:
        raise wrong("a bandwidth such as 125MB/s, of at least 1B/s", value)
    return round(speed)


def format_bandwidth(speed: int) -> str:
    return f"{format_size(speed)}/s"


def read_share(value: object) -> float:
    """A share from 0 to 1, from 0.1 or "10%"."""
    percent = isinstance(value, str) and value.strip().endswith("%")
    number = as_number(str(value).strip()[:-1] if percent else value)
    if number is None or not 0 <= number <= (100 if percent else 1):
        raise wrong("a share from 0 to 1, or a percentage such as 10%", value)
    return float(number / 100 if percent else number)
