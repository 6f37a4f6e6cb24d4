"""Finds the rules in Prometheus's rule files and in Kubernetes documents."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kafkasim.errors import InputError, suggestion
from kafkasim.spec.limits import MAX_INPUT_BYTES
from kafkasim.spec.reading.document import DocumentError, Located, read_documents
from kafkasim.spec.reading.source import Source
from kafkasim_actors.kernel.time import MS, SECOND

_RULE_FIELDS = ("alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations")
_GROUP_FIELDS = ("name", "rules", "interval", "query_offset", "limit", "labels")
# Thanos's and Mimir's, which say where the data is and not what to make of it.
_STORAGE_FIELDS = ("partial_response_strategy", "source_tenants")

_DAY = 86_400 * SECOND
_UNITS = {
    "y": 365 * _DAY,
    "w": 7 * _DAY,
    "d": _DAY,
    "h": 3600 * SECOND,
    "m": 60 * SECOND,
    "s": SECOND,
    "ms": MS,
}
_DURATION = re.compile("".join(f"(?:([0-9]{{1,12}}){unit})?" for unit in _UNITS))


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    interval: int  # 0 for Prometheus's evaluation_interval.
    query_offset: int
    limit: int


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    records: bool  # It is a recording rule, and not an alert.
    expr: str
    wait: int  # Its `for`.
    keep_firing_for: int
    labels: dict[str, str]
    annotations: dict[str, str]
    group: Group
    file: str
    line: int

    @property
    def templates(self) -> str:
        return " ".join([*self.labels.values(), *self.annotations.values()])

    def error(self, cause: str) -> InputError:
        return Source(self.file).error_at(self.line, f"{self.name[:200]}: {cause}")


def read_rules(paths: Iterable[str], warn: Callable[[str], None] = lambda text: None) -> list[Rule]:
    """From files, folders of them, or "-" for standard input. Raises InputError."""
    by_file: dict[str, list[Rule]] = {}  # So a file that is named twice counts once.
    empty = []
    for path in dict.fromkeys(paths):
        found = {name: list(_File(name).rules(raw)) for name, raw in _files(path)}
        if not any(found.values()):
            wanted = "Prometheus's `groups`, or a Kubernetes PrometheusRule"
            empty.append(f"{_name(path)}: has no rules; expected {wanted}")
        by_file |= found
    rules = [rule for found_in_file in by_file.values() for rule in found_in_file]
    if empty and not rules:
        raise InputError(empty[0])
    for text in empty:
        warn(text)
    if all(rule.records for rule in rules):
        raise InputError("--rules: there are only recording rules, so nothing could fire")
    return rules


def _name(path: str) -> str:
    return "standard input" if path == "-" else path


def _files(path: str) -> Iterator[tuple[str, bytes]]:
    try:
        if path == "-":
            yield _name(path), sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
        elif path and Path(path).is_dir():
            for child in sorted(Path(path).iterdir()):
                if child.suffix.lower() in (".yaml", ".yml", ".json", ".rules"):
                    yield from _files(str(child))
        else:
            with open(path, "rb") as file:
                yield path, file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


@dataclass
class _File:
    """Checks the shape of what it reads. Expressions and templates are for promtool to check."""

    name: str

    def rules(self, raw: bytes) -> Iterator[Rule]:
        try:
            documents = read_documents(raw)
        except DocumentError as error:
            raise Source(self.name).error_at(error.line, str(error)) from None
        for document in documents:
            yield from self._document(document)

    def _document(self, document: object) -> Iterator[Rule]:
        match document:
            case [Located() as first, *_] if "rules" in first:
                yield from self._groups(Located({"groups": document}, first.line))
            case [Located() as first, *_]:  # As collections of rules offer them for copying.
                yield from self._group(Located({"name": "rules", "rules": document}, first.line))
            case Located() if "kind" in document:
                yield from self._kubernetes(document)
            case Located() if "groups" in document:
                yield from self._groups(document)
            case Located() if "rules" in document:
                yield from self._group(document)
            case Located() if hint := "".join(_groups_misspelt(document)):
                raise self._error(document, f"has no groups{hint}")

    def _kubernetes(self, resource: Located) -> Iterator[Rule]:
        kind = str(resource["kind"]).lower()
        if kind.endswith("list"):
            for item in self._list(resource, "items", "List"):
                # The API's own lists leave out their items' kind.
                yield from self._kubernetes(Located({"kind": kind[:-4]} | item, item.line))
        elif kind == "prometheusrule":
            spec = resource.get("spec")
            if not isinstance(spec, Located) or "groups" not in spec:
                raise self._error(resource, "a PrometheusRule needs spec.groups")
            yield from self._groups(spec)
        elif kind == "configmap" and isinstance(files := resource.get("data"), Located):
            for key, text in files.items():
                if isinstance(text, str) and re.search(r"^groups:", text, re.MULTILINE):
                    yield from _File(f"{self.name} ({key})").rules(text.encode())

    def _groups(self, holder: Located) -> Iterator[Rule]:
        names = set()
        for group in self._list(holder, "groups", "the file"):
            yield from self._group(group)
            if group["name"] in names:
                raise self._error(group, f"group {group['name'][:200]}: its name is used twice")
            names.add(group["name"])

    def _group(self, fields: Located) -> Iterator[Rule]:
        name = self._text(fields, "name", "a group")
        title = f"group {name[:200]}"
        self._refuse_unknown(fields, (*_GROUP_FIELDS, *_STORAGE_FIELDS), title)
        if not re.fullmatch("[0-9]{1,9}", limit := str(fields.get("limit") or 0)):
            raise self._error(fields, f"{title}: limit: must be a whole number")
        group = Group(
            name=name,
            interval=self._duration(fields, "interval", title),
            query_offset=self._duration(fields, "query_offset", title),
            limit=int(limit),
        )
        labels = self._texts(fields, "labels", title)
        for rule in self._list(fields, "rules", title):
            yield self._rule(rule, group, labels)

    def _rule(self, fields: Located, group: Group, group_labels: dict[str, str]) -> Rule:
        title = str(fields.get("alert") or fields.get("record") or "a rule")[:200]
        self._refuse_unknown(fields, _RULE_FIELDS, title)
        records = bool(fields.get("record"))
        if records == bool(fields.get("alert")):
            raise self._error(fields, f"{title}: needs either alert or record, with a name")
        return Rule(
            name=self._text(fields, "record" if records else "alert", "a rule"),
            records=records,
            expr=self._text(fields, "expr", title),
            wait=self._duration(fields, "for", title),
            keep_firing_for=self._duration(fields, "keep_firing_for", title),
            labels=group_labels | self._texts(fields, "labels", title),
            annotations=self._texts(fields, "annotations", title),
            group=group,
            file=self.name,
            line=fields.line,
        )

    def _refuse_unknown(self, fields: Located, known: Collection[str], title: str) -> None:
        for key in fields:
            if key not in known:
                hint = suggestion(key, known) or f"; expected one of {', '.join(known)}"
                raise self._error(fields, f"{title}: {key[:80]}: unknown field{hint}")

    def _text(self, fields: Located, key: str, title: str) -> str:
        value = fields.get(key)
        if not isinstance(value, str) or not value.strip():
            cause = "must be text; quote it" if isinstance(value, dict | list) else "is required"
            raise self._error(fields, f"{title}: {key}: {cause}")
        return value

    def _texts(self, fields: Located, key: str, title: str) -> dict[str, str]:
        values = fields.get(key) or {}
        if not isinstance(values, dict):
            raise self._error(fields, f"{title}: {key}: must be a mapping of names to text")
        for name, value in values.items():
            if isinstance(value, dict | list):
                raise self._error(fields, f"{title}: {key}.{name[:80]}: must be text; quote it")
        return {name: value or "" for name, value in values.items()}

    def _list(self, fields: Located, key: str, title: str) -> list[Located]:
        items = fields.get(key) or []
        if not isinstance(items, list) or not all(isinstance(item, Located) for item in items):
            raise self._error(fields, f"{title}: {key}: must be a list of mappings")
        return items

    def _duration(self, fields: Located, key: str, title: str) -> int:
        """Only as Prometheus reads them, since it would refuse the whole file over one."""
        value = fields.get(key) or "0"
        if value == "0":
            return 0
        if isinstance(value, str) and (match := _DURATION.fullmatch(value)):
            parts = zip(match.groups("0"), _UNITS.values(), strict=True)
            return sum(int(count) * unit for count, unit in parts)
        cause = f"must be a duration such as 30s, 15m or 1h30m, not {str(value)[:80]!r}"
        raise self._error(fields, f"{title}: {key}: {cause}")

    def _error(self, at: Located, cause: str) -> InputError:
        return Source(self.name).error_at(at.line, cause)


def _groups_misspelt(document: dict[str, Any]) -> Iterator[str]:
    """Other documents, such as Prometheus's own settings, are passed over. These must not be."""
    for key, value in document.items():
        if key.lower() in ("group", "groups") or (isinstance(value, dict) and "groups" in value):
            yield f" at its top level, only {key[:80]}"
