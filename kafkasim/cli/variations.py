"""Reads the --vary options."""

import math
import re
from collections.abc import Sequence
from itertools import product

from kafkasim.errors import InputError

MAX_RUNS = 10_000

# A value runs to the next comma that is outside brackets, braces and quotes.
_VALUE = re.compile(r"""(?:\[(?:[^][]|\[[^][]*\])*\]|\{[^{}]*\}|"[^"]*"|'[^']*'|[^,])+""")


def read_variations(options: Sequence[str], seeds: int) -> list[dict[str, str]]:
    """Every combination that PATH=A,B options ask for."""
    choices: dict[str, list[str]] = {}
    for option in options:
        path, _, listed = (part.strip() for part in option.partition("="))
        values = [value.strip() for value in _VALUE.findall(listed)]
        if not path or not values or not all(values):
            raise InputError(f"--vary {option}: write it as PATH=A,B")
        if path in choices:
            raise InputError(f"--vary: {path} is given twice")
        if path == "seed":
            raise InputError("--vary: every variant gets the same seeds; use --seed and --seeds")
        choices[path] = values
    if (runs := seeds * math.prod(map(len, choices.values()))) > MAX_RUNS:
        raise InputError(f"that makes {runs:,} runs, past the limit of {MAX_RUNS:,}")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
