"""Puts a run and a set of rules together, and says what came of them as plain data."""

from collections.abc import Mapping, Sequence

from kafkasim.alerts.evaluation import Evaluation, Outcome, Period
from kafkasim.alerts.expressions import Expression
from kafkasim.alerts.gaps import Gaps
from kafkasim.alerts.harm import LOOK_EVERY, Harm, HarmWatch
from kafkasim.alerts.promtool import Promtool
from kafkasim.alerts.rule_files import Rule
from kafkasim.alerts.scraper import Scraper, Targets
from kafkasim.engine import Engine
from kafkasim.errors import InputError
from kafkasim.observe.report import Data
from kafkasim.spec.reading.units import format_duration
from kafkasim_actors.kernel.time import NEVER, SECOND

MAX_STEPS = 100_000  # Scrapes in a run, and evaluations of one rule.


class Bench:
    """Raises InputError, before any time has passed, for a rule that Prometheus would refuse."""

    def __init__(
        self,
        engine: Engine,
        rules: Sequence[Rule],
        targets: Targets,
        scrape_interval: int,
        evaluation_interval: int,
    ) -> None:
        self._engine = engine
        self._end = end = engine.scenario.duration
        self._intervals = {rule: rule.group.interval or evaluation_interval for rule in rules}
        self._evaluation_interval = evaluation_interval
        if end // (shortest := min(scrape_interval, *self._intervals.values())) > MAX_STEPS:
            raise InputError(
                f"a run of {format_duration(end)} with an interval of {format_duration(shortest)}"
                f" is past the limit of {MAX_STEPS:,} scrapes or evaluations; lengthen the interval"
            )
        self._promtool = Promtool(rules)
        self._expressions = {rule: Expression(rule.expr, rule.templates) for rule in rules}
        self._scraper = Scraper(engine, targets, scrape_interval, self._is_read)
        self._watch = HarmWatch(engine)
        self._scraper.scrape()

    def _is_read(self, metric: str) -> bool:
        return any(expression.may_read(metric) for expression in self._expressions.values())

    def advance_to(self, until: int, max_steps: int = NEVER) -> None:
        """As the engine's, but it stops at the next scrape or look, which it makes."""
        engine, interval = self._engine, self._scraper.samples.interval
        stops = ((engine.now // every + 1) * every for every in (interval, LOOK_EVERY))
        engine.advance_to(stop := min(until, *stops), max_steps)
        if engine.now == stop:
            self._watch.look()
            if stop % interval == 0:
                self._scraper.scrape()

    def finish(self) -> Data:
        engine, scraped = self._engine, self._scraper.samples
        while engine.now < self._end:
            self.advance_to(self._end)
        report = engine.finish()
        evaluation = Evaluation(
            self._promtool, self._expressions, scraped, self._evaluation_interval, self._end
        )
        seen = {*scraped.changes, *evaluation.recorded}
        gaps = Gaps(self._promtool, self._expressions, self._scraper.labels, seen)
        outcomes = evaluation.outcomes
        alerts = {rule: outcome for rule, outcome in outcomes.items() if not rule.records}
        telling = {rule: outcome for rule, outcome in alerts.items() if not gaps.is_blind(rule)}
        return {
            "scenario": engine.scenario.name,
            "seed": engine.scenario.seed,
            "time": self._end / SECOND,
            "scrape_interval": scraped.interval / SECOND,
            "alerts": [self._alert(rule, outcome, gaps) for rule, outcome in alerts.items()],
            "recording_rules": [
                {"name": rule.name, "file": rule.file, "line": rule.line, "error": outcome.error}
                for rule, outcome in outcomes.items()
                if rule.records
            ],
            "faults": [
                {key: entry[key] for key in ("at", "type", "message")}
                for entry in self._watch.faults
            ],
            "harm": [self._harm(harm, telling) for harm in self._watch.harm()],
            "warnings": report["warnings"],
            "violations": report["violations"],
        }

    def _alert(self, rule: Rule, outcome: Outcome, gaps: Gaps) -> Data:
        found = gaps.of(rule)
        notes = [gap.text for gap in found]
        if not self._expressions[rule].understood:
            notes.append("Its expression was evaluated, but the names in it could not be checked.")
        if rule.wait and any("$value" in text for text in rule.labels.values()):
            notes.append(
                "A label holds $value, so each new value is a new alert, which waits anew."
            )
        return {
            "name": rule.name,
            "fired": [
                self._period(period)
                | {"annotations": period.annotations, "standing": self._standing(rule, period)}
                for period in sorted(outcome.firing, key=lambda period: period.since)
            ],
            "missing_metrics": [gap.name for gap in found if gap.kind == "metric"],
            "missing_labels": sorted({gap.name for gap in found if gap.kind == "label"}),
            "unmatched": [gap.name for gap in found if gap.kind == "series"],
            "empty_labels": gaps.empty_labels(rule),
            "can_fire": bool(outcome.firing) or not gaps.silence(rule, ("metric", "label")),
            "blind": gaps.is_blind(rule),
            "notes": notes,
            "for": rule.wait / SECOND,
            "pending": list(map(self._period, sorted(outcome.pending, key=lambda p: p.since))),
            "error": outcome.error,
            "file": rule.file,
            "line": rule.line,
        }

    def _period(self, period: Period) -> Data:
        return {
            "labels": period.labels,
            "from": period.since / SECOND,
            "to": self._until(period) / SECOND,
            "ended": period.until is not None,
        }

    def _until(self, period: Period) -> int:
        return self._end if period.until is None else period.until

    @property
    def _first_fault(self) -> int:
        return next((round(entry["at"] * SECOND) for entry in self._watch.faults), NEVER)

    def _standing(self, rule: Rule, period: Period) -> bool:
        """Whether it was so from the first evaluation, before anything was done to the cluster."""
        waited = period.since - rule.group.query_offset - rule.wait
        return 0 < self._first_fault < NEVER and waited < self._intervals[rule]

    def _harm(self, harm: Harm, alerts: Mapping[Rule, Outcome]) -> Data:
        # Not even a rule that does not wait can fire before the next scrape and evaluation.
        delay = self._scraper.samples.interval
        during = sorted(
            (period.since, rule.name)
            for rule, outcome in alerts.items()
            for period in outcome.firing
            if period.since <= harm.until + delay + self._intervals[rule] + rule.group.query_offset
            and (period.until is None or period.until > harm.since)
            and not (self._standing(rule, period) and harm.since >= self._first_fault)
        )
        return {
            "kind": harm.kind,
            "from": harm.since / SECOND,
            "to": harm.until / SECOND,
            "subjects": sorted(harm.subjects),
            "records": harm.records,
            "routine": harm.routine,
            "message": harm.sentence(),
            "alerts": list(dict.fromkeys(name for _, name in during)),
            "first_alert_at": during[0][0] / SECOND if during else None,
        }
