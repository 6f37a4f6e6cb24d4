"""Compares a report with a scenario's expectations."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kafkasim.actions.units import as_number
from kafkasim.errors import escape, suggestion

from .expected import Bounds, Expected, expected_to_data
from .report_paths import Kind, ReportPath, resolve, why_unknown


@dataclass(frozen=True)
class Outcome:
    """The result of one expectation. `actual` is None if the report lacks the path."""

    path: str
    expected: Expected
    actual: Any
    passed: bool
    message: str

    def to_data(self) -> dict[str, Any]:
        return vars(self) | {"expected": expected_to_data(self.expected)}


def check(report: Mapping[str, Any], expected: Mapping[str, Expected]) -> list[Outcome]:
    """Check each expectation against the report, in order."""
    return [_check_one(report, path, value) for path, value in expected.items()]


def _check_one(report: Mapping[str, Any], path: str, expected: Expected) -> Outcome:
    def outcome(actual: object, passed: bool, found: str) -> Outcome:
        message = escape(f"{path}: expected {_describe(expected)}, {found}")
        return Outcome(path, expected, actual, passed, message)

    resolved = resolve(path)
    if resolved is None:
        return outcome(None, False, f"but {why_unknown(path)}")
    try:
        actual = _look_up(report, resolved)
    except LookupError as error:
        return outcome(None, False, f"but {error}")
    if resolved.kind is Kind.ENTRIES and not isinstance(expected, list):
        actual = len(actual)
    if resolved.keys[-1] in ("state", "action", "kind") and isinstance(expected, str):
        passed = expected.lower() == str(actual).lower()
    else:
        passed = _matches(expected, actual)
    return outcome(actual, passed, f"got {_describe(actual)}")


def _look_up(report: Mapping[str, Any], path: ReportPath) -> Any:
    node: Any = report
    for depth, key in enumerate(path.keys):
        if isinstance(node, list | tuple):
            node = {str(index): item for index, item in enumerate(node)}
        children = node if isinstance(node, Mapping) else {}
        if key not in children:
            if path.template.endswith(".ERROR") and depth == len(path.keys) - 1:
                return 0
            parent = ".".join(path.keys[:depth]) or "the report"
            hint = suggestion(key, list(children)[:1000])
            raise LookupError(f"{parent} has no {key}{hint}")
        node = children[key]
    return node


def _matches(expected: Expected, actual: object) -> bool:
    if isinstance(actual, bool):
        return str(expected).lower() == str(actual).lower()
    if isinstance(actual, int | float):
        if isinstance(expected, Bounds):
            above = expected.min is None or actual >= expected.min
            return above and (expected.max is None or actual <= expected.max)
        number = as_number(expected)
        return number is not None and number == as_number(actual)
    if isinstance(actual, list | tuple):
        items = expected if isinstance(expected, list) else [expected]
        return len(items) == len(actual) and all(map(_matches, items, actual))
    if isinstance(actual, Mapping):
        if not isinstance(expected, dict) or expected.keys() != actual.keys():
            return False
        return all(_matches(value, actual[key]) for key, value in expected.items())
    if actual is None or expected is None:
        return actual is expected
    return str(expected) == actual


def _describe(value: object) -> str:
    if not isinstance(value, Bounds):
        return json.dumps(value, ensure_ascii=False)
    if value.min is None:
        return f"at most {value.max}"
    return f"at least {value.min}" if value.max is None else f"{value.min} to {value.max}"
