"""What a rule's expression names. Nothing here works out a value."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import promql_parser as promql

from kafkasim.alerts.promtool import quote, quote_label
from kafkasim.alerts.series import NAME

_LONGEST = 10_000  # The parser recurses without a limit.
_OPERATORS = (
    (promql.MatchOp.Equal, "="),
    (promql.MatchOp.NotEqual, "!="),
    (promql.MatchOp.Re, "=~"),
    (promql.MatchOp.NotRe, "!~"),
)
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*|`([^`]*)`""")
_MAKE_SOMETHING_OF_NOTHING = ("absent", "absent_over_time", "scalar", "vector")


class Matcher(NamedTuple):
    label: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{quote_label(self.label)}{self.operator}{quote(self.value)}"


class Selector(NamedTuple):
    metric: str | None  # None if it can match several.
    matchers: tuple[Matcher, ...]

    @property
    def query(self) -> str:
        name = [Matcher(NAME, "=", self.metric)] if self.metric else []
        return "{" + ",".join(map(str, [*name, *self.matchers])) + "}"

    def __str__(self) -> str:
        matchers = ",".join(map(str, self.matchers))
        return (self.metric or "") + (f"{{{matchers}}}" if matchers else "")


class Expression:
    """One that promtool has accepted. The parser may still not know all of its syntax."""

    def __init__(self, text: str, templates: str = "") -> None:
        self._templates_query = "{{" in templates and "query" in templates  # It may read anything.
        # The parser looks for escapes in `raw strings` too.
        text = _STRING_OR_COMMENT.sub(lambda m: m[0] if m[1] is None else quote(m[1]), text)
        try:
            self._tree = promql.parse(text) if len(text) <= _LONGEST else None
            self._nodes = list(_walk(self._tree)) if self._tree else []
        except (ValueError, RecursionError):
            self._tree, self._nodes = None, []

    @property
    def understood(self) -> bool:
        return self._tree is not None

    @cached_property
    def selectors(self) -> list[Selector]:
        found = (_selector(node) for node in self._nodes if isinstance(node, promql.VectorSelector))
        return list(dict.fromkeys(found))

    @property
    def grouped_by(self) -> Iterator[str]:
        """The labels in `by` and `on`."""
        for node in self._nodes:
            if isinstance(node, promql.AggregateExpr) and (by := node.modifier):
                yield from by.labels if by.type == promql.AggModifierType.By else ()
            elif isinstance(node, promql.BinaryExpr) and node.modifier:
                on = node.modifier.matching
                yield from on.labels if on and on.type == promql.LabelModifierType.Include else ()

    @property
    def strings(self) -> Iterator[str]:
        """Among them are the labels that label_replace and its like make."""
        return (node.val for node in self._nodes if isinstance(node, promql.StringLiteral))

    def may_read(self, metric: str) -> bool:
        if self._templates_query or not self.understood:
            return True
        return any(s.metric in (metric, None) for s in self.selectors)

    def is_empty(self, selects_nothing: Callable[[Selector], bool]) -> bool:
        """Whether it can have no result, whatever values the other selectors find."""
        return self._tree is not None and _is_empty(self._tree, selects_nothing)


def _selector(node: promql.VectorSelector) -> Selector:
    metric, matchers = node.name, []
    for each in node.matchers.matchers:
        operator = next(text for op, text in _OPERATORS if op == each.op)
        if (each.name, operator) == (NAME, "="):
            metric = each.value
        else:
            matchers.append(Matcher(each.name, operator, each.value))
    return Selector(metric, tuple(matchers))


def _operands(node: promql.Expr) -> list[promql.Expr]:
    match node:
        case promql.BinaryExpr():
            return [node.lhs, node.rhs]
        case promql.Call():
            return node.args
        case promql.AggregateExpr():
            return [node.expr, node.param] if node.param else [node.expr]
        case promql.MatrixSelector():
            return [node.vector_selector]
        case promql.ParenExpr() | promql.UnaryExpr() | promql.SubqueryExpr():
            return [node.expr]
    return []


def _walk(node: promql.Expr) -> Iterator[promql.Expr]:
    yield node
    for operand in _operands(node):
        yield from _walk(operand)


def _is_empty(node: promql.Expr, selects_nothing: Callable[[Selector], bool]) -> bool:
    if isinstance(node, promql.VectorSelector):
        return selects_nothing(_selector(node))
    empty = [_is_empty(operand, selects_nothing) for operand in _operands(node)]
    match node:
        case promql.BinaryExpr() if str(node.op) == "or":
            return all(empty)
        case promql.BinaryExpr() if str(node.op) == "unless":
            return empty[0]
        case promql.Call() if node.func.name in _MAKE_SOMETHING_OF_NOTHING:
            return False
    return any(empty)
