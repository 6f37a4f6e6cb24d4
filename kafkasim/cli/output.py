"""Exit statuses, and messages on standard error."""

import sys
from enum import IntEnum

from kafkasim.errors import escape


class Status(IntEnum):
    FINE = 0
    EXPECTATION_FAILED = 1
    BAD_INPUT = 2
    BROKEN = 3  # A violation or an internal error.
    INTERRUPTED = 130


def complain(kind: str, message: str) -> None:
    print(f"{kind}: {escape(message)}", file=sys.stderr)
