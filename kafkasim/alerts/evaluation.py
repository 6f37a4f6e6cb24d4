"""When each alert was pending and firing.

promtool evaluates every group at one interval, so there is a pass for each interval in use. What
one pass records and another reads is handed on as samples.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kafkasim.alerts.expressions import Expression, Selector
from kafkasim.alerts.promtool import RULE_LABEL, Promtool, Query, RuleFailed, duration
from kafkasim.alerts.rule_files import Rule
from kafkasim.alerts.series import NAME, Samples, Series, name_of

ALERTS = "ALERTS"
_STEPS_IN_A_QUERY = 2000  # promtool lets a query hold 10,000 samples at once.


class Period(NamedTuple):
    since: int
    until: int | None  # None if it lasted to the end of the run.
    labels: dict[str, str]
    annotations: dict[str, str]


@dataclass
class Outcome:
    firing: list[Period] = field(default_factory=list)
    pending: list[Period] = field(default_factory=list)  # Only those that did not go on to fire.
    error: str | None = None


class Evaluation:
    def __init__(
        self,
        promtool: Promtool,
        expressions: Mapping[Rule, Expression],
        scraped: Samples,
        default_interval: int,
        end: int,
    ) -> None:
        self._promtool = promtool
        self._expressions = expressions
        self._scraped = scraped
        self._end = end
        self._passes: dict[int, list[Rule]] = {}
        for rule in expressions:
            self._passes.setdefault(rule.group.interval or default_interval, []).append(rule)
        self._written = {interval: Samples(interval) for interval in self._passes}
        self.outcomes = {rule: Outcome() for rule in expressions}
        self.recorded: set[Series] = set()
        self._evaluate_all()
        for interval in self._passes:
            self._read_alerts(interval)

    def _evaluate_all(self) -> None:
        """A pass is made again if a later one changes what it read."""
        due = list(self._passes)
        for _ in range(len(self._passes) * len(self._expressions)):
            interval = due.pop(0)
            others = [other for other in self._passes if other not in (interval, *due)]
            before = [repr(self._inputs(other)[1:]) for other in others]  # As NaN != NaN.
            self._evaluate(interval)
            after = [repr(self._inputs(other)[1:]) for other in others]
            due += [other for other, a, b in zip(others, before, after, strict=True) if a != b]
            if not due:
                return
        cause = "its group and one with another interval read each other's results in a circle"
        raise self._passes[due[0]][0].error(cause)

    def _reads(self, interval: int, metric: str) -> bool:
        return any(self._expressions[rule].may_read(metric) for rule in self._passes[interval])

    def _inputs(self, interval: int) -> list[Samples]:
        inputs = [self._scraped]
        for other, written in self._written.items():
            names = {n for n in set(map(name_of, written.changes)) if self._reads(interval, n)}
            if other != interval and names:
                read = {s: c for s, c in sorted(written.changes.items()) if name_of(s) in names}
                inputs.append(Samples(other, read))
        return inputs

    def _evaluate(self, interval: int) -> None:
        rules, last = self._passes[interval], self._end // interval * interval
        recorded = sorted({rule.name for rule in rules if rule.records})
        others = self._passes.keys() - {interval}
        followed = [ALERTS, *(n for n in recorded if any(self._reads(o, n) for o in others))]
        starts, ends = [], []
        for name in followed:
            now = Selector(name, ()).query
            before = f"{now} offset {duration(interval)}"
            unchanged = before if name == ALERTS else f"{now} == {before}"
            for at in range(0, last + 1, interval):
                starts.append(Query(f"{now} unless {unchanged}", at))
                ends.append(Query(f"{before} unless {now}", at))
        window = interval * _STEPS_IN_A_QUERY
        ever = [
            Query(f"last_over_time({Selector(name, ()).query}[{duration(window)}])", at)
            for name in recorded
            for at in range(last, -1, -window)
        ]
        answers = iter(self._ask(interval, [*starts, *ends, *ever]))
        self._written[interval] = written = Samples(interval)
        given = {one for samples in self._inputs(interval) for one in samples.changes}
        for queries in (starts, ends):
            for query in queries:
                for one, value in next(answers).items():
                    change = (query.at, value if queries is starts else None)
                    if one not in given:
                        written.changes.setdefault(one, []).append(change)
        for changes in written.changes.values():
            changes.sort(key=lambda change: change[0])
        self.recorded.update(*answers)

    def _ask(self, interval: int, queries: list[Query]) -> list[dict[Series, float]]:
        """A rule that fails is left out. promtool would stop, where Prometheus goes on."""
        rules, inputs = self._passes[interval], self._inputs(interval)
        while True:
            try:
                return self._promtool.query(inputs, rules, interval, queries)
            except RuleFailed as failure:
                namesakes = [rule for rule in rules if rule.name == failure.name] or rules
                culprit = next(self._failing(namesakes[:-1], namesakes, interval), None)
                rule, cause = culprit or (namesakes[-1], str(failure))
                self.outcomes[rule].error = cause
                rules.remove(rule)

    def _failing(
        self, suspects: Iterable[Rule], namesakes: list[Rule], interval: int
    ) -> Iterator[tuple[Rule, str]]:
        for suspect in suspects:
            rules = [r for r in self._passes[interval] if r is suspect or r not in namesakes]
            try:
                self._promtool.query(
                    self._inputs(interval), rules, interval, [Query("1", self._end)]
                )
            except RuleFailed as failure:
                if failure.name == suspect.name:
                    yield suspect, str(failure)

    def _read_alerts(self, interval: int) -> None:
        rules = {self._promtool.numbers[rule]: rule for rule in self._passes[interval]}
        written = self._written[interval]
        found: dict[str, list[tuple[Rule, Series, int, int | None]]] = {"firing": [], "pending": []}
        for one in sorted(written.changes):
            labels = dict(one)
            if labels.pop(NAME) == ALERTS and (rule := rules.get(labels[RULE_LABEL])):
                state = labels.pop("alertstate")
                found[state] += [(rule, tuple(labels.items()), *p) for p in written.periods(one)]
        firing, pending = found["firing"], found["pending"]
        annotated = {Query(rule.name, since) for rule, _, since, _ in firing if rule.annotations}
        texts = {}
        if annotated:
            fired, every = {rule for rule, *_ in firing}, self._reads(interval, ALERTS)
            needed = [rule for rule in rules.values() if every or rule.records or rule in fired]
            texts = self._promtool.annotations(self._inputs(interval), needed, interval, annotated)
        began = {(alert, since) for _, alert, since, _ in firing}
        for rule, alert, since, until in firing:
            period = self._period(rule, alert, since, until, texts.get((alert, since), {}))
            self.outcomes[rule].firing += [period] if period.since <= self._end else []
        for rule, alert, since, until in pending:
            if (alert, until) not in began:
                self.outcomes[rule].pending.append(self._period(rule, alert, since, until, {}))

    def _period(
        self, rule: Rule, alert: Series, since: int, until: int | None, texts: dict[str, str]
    ) -> Period:
        delay = rule.group.query_offset  # Such a group sees everything that much later.
        until = None if until is None or until + delay > self._end else until + delay
        labels = {label: value for label, value in alert if label not in (RULE_LABEL, "alertname")}
        return Period(min(since + delay, self._end + 1), until, labels, texts)
