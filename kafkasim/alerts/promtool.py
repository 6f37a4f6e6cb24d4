"""Runs promtool, which is the only way to Prometheus's engine that needs no server.

`promtool test rules` prints results only where they differ from what a test expects. So each
question is put as a test that expects nothing, and the answer is read from the complaint.
"""

import os
import re
import shutil
import subprocess
from ast import literal_eval
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import gcd
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml

from kafkasim.alerts.rule_files import Group, Rule
from kafkasim.alerts.series import Change, Samples, Series
from kafkasim.errors import InputError
from kafkasim_actors.kernel.time import MS

# Several rules may share a name, as a warning and a page often do. This label tells them apart.
RULE_LABEL = "kafkasim_rule"

_MISSING = (
    "promtool is not on PATH, and alerts needs it to evaluate the rules. It comes with Prometheus:"
    " download it from https://prometheus.io/download/, or run `apt install prometheus` or"
    " `brew install prometheus`. kafkasim's Docker image has it too"
)
_STRING = r'"(?:[^"\\]|\\.)*"'  # Go's escapes are among Python's.
_PAIR = re.compile(rf"(\w+|{_STRING})=({_STRING})")
_LABELS = rf'\{{(?:[^"}}]|{_STRING})*\}}'
_SAMPLE = re.compile(rf"({_LABELS}) ([^,\s]+)")
_ANSWER = re.compile(r'^ *expr: ".* # (\d+)", time: \S+,(?: err: (.*)|\n.*\n *got: (.*))', re.M)
_ALERT = re.compile(rf"^ *Labels:({_LABELS})\n *Annotations:({_LABELS})", re.M)
_FAILED_RULE = re.compile(r"^ *rule: (.*), time: (\S+), err: (.*)", re.M)
_BAD_RULE = re.compile(rf'group "(\d+)", rule \d+, {_STRING}: (.*)')


class Query(NamedTuple):
    expr: str
    at: int


class RuleFailed(Exception):
    """An evaluation failed, at which promtool stops. It names the rule, and no more."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def quote(text: str) -> str:
    """As a PromQL string, in ASCII."""
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda found: f"\\U{ord(found[0]):08x}", text) + '"'


def quote_label(label: str) -> str:
    return label if re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]*", label) else quote(label)


def duration(nanoseconds: int) -> str:
    return f"{nanoseconds // MS}ms"


class Promtool:
    """Raises InputError if it is missing, or refuses a rule."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        if not (program := shutil.which("promtool")):
            raise InputError(_MISSING)
        self._program = os.path.abspath(program)
        self.numbers = {rule: str(number) for number, rule in enumerate(rules)}
        # A group for each, since promtool says which group is at fault.
        groups = [{"name": self.numbers[rule], "rules": [self._rule(rule)]} for rule in rules]
        accepted, output = self._run("check", {"rules": {"groups": groups}})
        if bad := _BAD_RULE.search(output):
            raise rules[int(bad[1])].error(bad[2])
        if not accepted:
            raise self._refusal(output)

    def query(
        self,
        inputs: Sequence[Samples],
        rules: Sequence[Rule],
        interval: int,
        queries: Sequence[Query],
    ) -> list[dict[Series, float]]:
        """The answers, once the rules have been evaluated at each interval. Raises RuleFailed."""
        tests = [
            {"expr": f"{query.expr} # {number}", "eval_time": duration(query.at)}
            for number, query in enumerate(queries)
        ]
        end = max(query.at for query in queries)
        output = self._test(inputs, rules, interval, end, {"promql_expr_test": tests}, _ANSWER)
        answers: list[dict[Series, float]] = [{} for _ in queries]
        for number, error, samples in _ANSWER.findall(output):
            if error:
                raise InputError(f"promtool cannot follow this many series: {error}")
            answers[int(number)] = {_labels(s): float(v) for s, v in _SAMPLE.findall(samples)}
        return answers

    def annotations(
        self, inputs: Sequence[Samples], rules: Sequence[Rule], interval: int, name_at: set[Query]
    ) -> dict[tuple[Series, int], dict[str, str]]:
        """Of the alerts of each name that are firing at its time, with the templates filled in."""
        asked = sorted(name_at)
        # An expected alert comes back in the complaint, and says which question that is about.
        tests = [
            {
                "alertname": name,
                "eval_time": duration(at),
                "exp_alerts": [{"exp_annotations": {RULE_LABEL: str(number)}}],
            }
            for number, (name, at) in enumerate(asked)
        ]
        end = max(at for _, at in asked)
        output = self._test(inputs, rules, interval, end, {"alert_rule_test": tests}, _ALERT)
        found, at = {}, 0
        for labels, annotations in _ALERT.findall(output):
            texts = dict(_labels(annotations))
            if RULE_LABEL in texts:
                at = asked[int(texts[RULE_LABEL])].at
            else:
                found[_labels(labels), at] = texts
        return found

    def _test(
        self,
        inputs: Sequence[Samples],
        rules: Sequence[Rule],
        interval: int,
        end: int,
        questions: dict[str, Any],
        answer: re.Pattern[str],
    ) -> str:
        step = gcd(*(samples.interval for samples in inputs))
        written = [
            {
                "series": "{" + ",".join(f"{quote_label(k)}={quote(v)}" for k, v in one) + "}",
                "values": " ".join(_values(changes, samples.interval, step, end)),
            }
            for samples in inputs
            for one, changes in samples.changes.items()
            if changes[0][0] <= end
        ]
        groups = self._groups(rules)
        test = {
            "rule_files": ["rules"],
            "evaluation_interval": duration(interval),
            "group_eval_order": [group["name"] for group in groups],
            "tests": [{"interval": duration(step), "input_series": written, **questions}],
        }
        passed, output = self._run("test", {"test": test, "rules": {"groups": groups}})
        if failed := _FAILED_RULE.search(output):
            raise RuleFailed(failed[1], f"its evaluation at {failed[2]} failed: {failed[3]}")
        if not passed and not answer.search(output):
            raise self._refusal(output)
        return output

    def _groups(self, rules: Iterable[Rule]) -> list[dict[str, Any]]:
        groups: dict[Group, list[Rule]] = {}
        for rule in rules:
            groups.setdefault(rule.group, []).append(rule)
        # Prometheus runs groups in no order. With those that record first, alerts see fresh values.
        ordered = sorted(groups.items(), key=lambda item: not any(r.records for r in item[1]))
        return [
            {"name": str(number), "limit": group.limit, "rules": list(map(self._rule, members))}
            for number, (group, members) in enumerate(ordered)
        ]

    def _rule(self, rule: Rule) -> dict[str, Any]:
        fields = {
            "record" if rule.records else "alert": rule.name,
            "expr": rule.expr,
            "for": rule.wait and duration(rule.wait),
            "keep_firing_for": rule.keep_firing_for and duration(rule.keep_firing_for),
            "labels": rule.labels | ({} if rule.records else {RULE_LABEL: self.numbers[rule]}),
            "annotations": rule.annotations,
        }
        return {key: value for key, value in fields.items() if value}

    def _run(self, verb: str, files: dict[str, Any]) -> tuple[bool, str]:
        """`promtool VERB rules`, on the first of the files."""
        with TemporaryDirectory(prefix="kafkasim-") as folder:
            for name, content in files.items():
                text = yaml.dump(content, Dumper=yaml.CSafeDumper, width=2**30)
                Path(folder, name).write_text(text, encoding="utf-8")
            try:
                result = subprocess.run(
                    [self._program, verb, "rules", next(iter(files))],
                    cwd=folder,
                    env=os.environ | {"TMPDIR": folder},  # For the database that it makes.
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                )
            except OSError as error:
                raise InputError(f"{self._program} cannot be run: {error.strerror}") from None
        return result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")

    def _refusal(self, output: str) -> InputError:
        said = " ".join(output.split())[:1000]
        return InputError(f"{self._program}, which must be 2.42 or later, failed: {said}")


def _values(changes: list[Change], interval: int, step: int, end: int) -> Iterator[str]:
    """In promtool's notation, which has a place for every step from time 0."""
    gap = [f"_x{interval // step - 1}"] if interval > step else []
    changes = [change for change in changes if change[0] <= end]
    if changes[0][0]:
        yield f"_x{changes[0][0] // step}"
    after = (end // interval + 1) * interval
    for (since, value), (until, _) in pairwise([*changes, (after, None)]):
        if value is None:
            # Without the marker, a query would find the last value for five more minutes.
            yield "stale"
            if blanks := (until - since) // step - 1:
                yield f"_x{blanks}"
        elif gap or until - since == interval:
            yield from [repr(value), *gap] * ((until - since) // interval)
        else:
            yield f"{value!r}+0x{(until - since) // interval - 1}"


def _labels(text: str) -> Series:
    pairs = (
        (literal_eval(k) if k[0] == '"' else k, literal_eval(v)) for k, v in _PAIR.findall(text)
    )
    return tuple(sorted(pairs))
