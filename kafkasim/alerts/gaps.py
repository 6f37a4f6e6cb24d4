"""The metrics, labels and label values that a rule names and the run does not have."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from kafkasim.alerts.expressions import Expression, Matcher, Selector
from kafkasim.alerts.promtool import Promtool, Query
from kafkasim.alerts.rule_files import Rule
from kafkasim.alerts.series import NAME, Samples, Series, name_of, series
from kafkasim.errors import listing
from kafkasim.metrics.labels import STRIMZI_EXPORTER
from kafkasim_actors.kernel.time import SECOND

_PROMETHEUS_OWN = ("ALERTS", "ALERTS_FOR_STATE")
_BARE = "kafkasim_bare"  # A series with no labels, to ask whether a matcher needs its label.
_IN_TEMPLATE = re.compile(r"(?:\$labels|\.Labels)\.(\w+)")


class Gap(NamedTuple):
    kind: str  # metric, label, or series: both exist, but not with those values.
    name: str
    text: str


class Gaps:
    def __init__(
        self,
        promtool: Promtool,
        expressions: Mapping[Rule, Expression],
        scraped: Mapping[str, set[str]],
        seen: Iterable[Series],
    ) -> None:
        """`scraped` has each metric's labels, and `seen` every series that a rule may read."""
        self._expressions = expressions
        self._recorders: dict[str, list[Rule]] = {}
        for rule in expressions:
            if rule.records:
                self._recorders.setdefault(rule.name, []).append(rule)
        self._metrics = {*scraped, *self._recorders, *_PROMETHEUS_OWN}
        self._scraped = set(scraped)
        self._labels = {metric: set(labels) for metric, labels in scraped.items()}
        self._seen = sorted(seen)
        for one in self._seen:
            self._labels.setdefault(name_of(one), set()).update(dict(one))
        selectors = list(dict.fromkeys(s for e in expressions.values() for s in e.selectors))
        self._matching = self._those_matching(promtool, selectors)
        self._gaps = {selector: list(self._gaps_of(selector)) for selector in selectors}

    def of(self, rule: Rule) -> list[Gap]:
        """Its own, and those of the recording rules that it rests on."""
        return list(dict.fromkeys(gap for s in self._sources(rule) for gap in self._gaps[s]))

    def silence(self, rule: Rule, kinds: Iterable[str] = ("metric", "label", "series")) -> bool:
        """Whether gaps of these kinds leave it with no result, whatever happens in the cluster."""
        known: dict[Rule, bool] = {}

        def silent(rule: Rule) -> bool:
            if rule not in known:
                known[rule] = False  # A rule may read its own series.
                known[rule] = self._expressions[rule].is_empty(selects_nothing)
            return known[rule]

        def selects_nothing(selector: Selector) -> bool:
            recorders = self._only_recorded_by(selector)
            if recorders and all(map(silent, recorders)):
                return True
            return any(gap.kind in kinds for gap in self._gaps[selector])

        return silent(rule)

    def is_blind(self, rule: Rule) -> bool:
        """Whether it reads nothing of the cluster, as a heartbeat or a stray `absent` does."""
        sources = [s for s in self._sources(rule) if not self._only_recorded_by(s)]
        return self._expressions[rule].understood and all(self._gaps[s] for s in sources)

    def empty_labels(self, rule: Rule) -> list[str]:
        """Those that it groups by or quotes, and that none of its metrics has."""
        expression = self._expressions[rule]
        metrics = [selector.metric for selector in expression.selectors]
        if not metrics or any(metric not in self._labels for metric in metrics):
            return []
        known = set(expression.strings).union(*(self._labels[m] for m in metrics if m), [NAME])
        return sorted({*expression.grouped_by, *_IN_TEMPLATE.findall(rule.templates)} - known)

    def _only_recorded_by(self, selector: Selector) -> list[Rule]:
        metric = selector.metric or ""
        return [] if metric in self._scraped else self._recorders.get(metric, [])

    def _sources(self, rule: Rule) -> list[Selector]:
        found = list(self._expressions[rule].selectors)
        for selector in found:
            for recorder in self._only_recorded_by(selector):
                found += [s for s in self._expressions[recorder].selectors if s not in found]
        return found

    def _those_matching(self, promtool: Promtool, selectors: list[Selector]) -> set[Selector]:
        """Asked of promtool, since Go's regular expressions are not quite Python's."""
        asked = list(
            {
                *selectors,
                *(Selector(_BARE, (matcher,)) for s in selectors for matcher in s.matchers),
                *(Selector(s.metric, (m,)) for s in selectors if s.metric for m in s.matchers),
            }
        )
        if not asked:
            return set()
        samples = Samples(SECOND)
        samples.add(0, dict.fromkeys([*self._seen, series(_BARE, {})], 1))
        queries = [Query(f"count({selector.query})", 0) for selector in asked]
        answers = promtool.query([samples], [], SECOND, queries)
        return {selector for selector, answer in zip(asked, answers, strict=True) if answer}

    def _gaps_of(self, selector: Selector) -> Iterator[Gap]:
        metric = selector.metric
        if selector in self._matching or metric in _PROMETHEUS_OWN:
            return
        if metric is None:
            yield Gap("series", str(selector), f"No series matches {selector}.")
        elif metric not in self._metrics:
            # Many real metrics are not modelled, so only a very close name is worth a guess.
            hint = _guess(metric, self._metrics, cutoff=0.9)
            yield Gap("metric", metric, f"There is no metric {metric}.{hint}")
        elif metric in self._labels:  # Of a recording rule that gave nothing, they are unknown.
            labels = self._labels[metric]
            lacking = [m.label for m in selector.matchers if self._lacks(labels, m)]
            for label in lacking:
                hint = _guess(label, labels, cutoff=0.7)
                if label in STRIMZI_EXPORTER and "strimzi_io_cluster" not in labels:
                    hint = " --labels strimzi adds it."
                hint = hint or f" If your Prometheus adds it, use --target-label {label}=VALUE."
                yield Gap("label", label, f"There is no label {label} on {metric}.{hint}")
            if not lacking:
                hint = self._values_on_offer(metric, selector.matchers)
                yield Gap("series", str(selector), f"No series matches {selector}.{hint}")

    def _lacks(self, labels: set[str], matcher: Matcher) -> bool:
        return matcher.label not in labels and Selector(_BARE, (matcher,)) not in self._matching

    def _values_on_offer(self, metric: str, matchers: Iterable[Matcher]) -> str:
        for matcher in matchers:
            if Selector(metric, (matcher,)) not in self._matching:
                all_series = (dict(one) for one in self._seen if name_of(one) == metric)
                values = {one[matcher.label] for one in all_series if matcher.label in one}
                if values:
                    return f" The run's series have {matcher.label} {listing(sorted(values))}."
        return ""


def _guess(name: str, known: Iterable[str], cutoff: float) -> str:
    close = get_close_matches(name[:300].lower(), sorted(known), 1, cutoff)
    return f" Did you mean {close[0]}?" if close else ""
