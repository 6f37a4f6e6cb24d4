"""Harm that the settings allowed, explained from the evidence."""

from typing import Any

from kafkasim.checker.checker import Checker
from kafkasim.checker.health import Stall


def explain(checker: Checker, stalls: dict[str, Stall], now: int) -> list[dict[str, Any]]:
    return []
