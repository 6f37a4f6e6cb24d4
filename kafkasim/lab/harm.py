"""Measures one finding's harm in other runs, and what else those runs made worse."""

from dataclasses import dataclass, replace
from math import inf

from kafkasim.lab.reruns import SAMPLES, Run
from kafkasim.observe.report import Data

# Less than this share of a harm is noise: too little to call a cure, or to call the same harm.
NOISE = 0.1
_SUBJECT = ("partition", "group", "producer", "error")
_SECONDS_OF = {"leaderless": "leaderless_seconds", "unwritable": "unwritable_seconds"}
# Any change of settings shifts these outcomes a little, by the ending of their names. The others
# count harmed records, where one more is worse.
_WOBBLE = {"_ms": 2, "_seconds": 1, "lag": 5}
_ACKED_WOBBLE = 0.005  # Records are in flight when a run ends.
_NEARLY_A_STALL_SECONDS = 30
_LONG_WAIT_SECONDS = 10  # Twice the usual time between commits.


def total(run: Run, kind: str) -> int:
    return sum(finding["count"] for finding in run.report["findings"] if finding["kind"] == kind)


def costs(before: Run, after: Run) -> dict[str, list[float]]:
    """Each outcome that got worse by more than noise, before and after."""
    pairs = {name: [value, after.outcomes[name]] for name, value in before.outcomes.items()}
    return {name: pair for name, pair in pairs.items() if _is_worse(name, *pair)}


def _is_worse(name: str, before: float, after: float) -> bool:
    if name == "acked":
        return before - after > max(1, _ACKED_WOBBLE * before)
    if name.startswith("latency") and not before:
        return False  # Nothing was acknowledged, so there was none to measure.
    for ending, wobble in _WOBBLE.items():
        if name.endswith(ending):
            return after - before > max(wobble, NOISE * before)
    return after > before


@dataclass(frozen=True)
class Harm:
    """One finding of the `base` run."""

    finding: Data
    base: Run

    @property
    def kind(self) -> str:
        return str(self.finding["kind"])

    @property
    def size(self) -> int:
        return self.size_in(self.base)

    def with_seed(self, base: Run) -> "Harm":
        """Another seed places partitions elsewhere, and tells another story."""
        subject = {name: self.finding.get(name) for name in ("kind", "group", "producer")}
        return replace(self, finding=subject, base=base)

    def size_in(self, run: Run) -> int:
        """The counts of that run's findings that are this one."""
        name, seconds = self.finding.get("partition"), _SECONDS_OF.get(self.kind)
        state = run.report["partitions"].get(name)
        if state and seconds and not state[seconds]:
            return 0  # A finding that names no partition is then about others.
        return sum(other["count"] for other in run.report["findings"] if self._is(other))

    def recurs_in(self, run: Run) -> bool:
        # A count of partitions is exact, and some of them are not the same outage as all.
        share = 1 if self.kind == "leaderless" else NOISE
        return run.finished and self.size_in(run) >= share * self.size

    def objection(self, run: Run) -> str | None:
        """Why that run is no cure, or None if it is one."""
        left, gain = self.size_in(run), self.size - self.size_in(run)
        if gain < 0 or total(run, self.kind) > total(self.base, self.kind):
            return "makes it worse"
        if gain == 0:
            return "changes nothing"
        if left and gain < NOISE * self.size:
            return "changes too little"
        if total(run, self.kind) == total(self.base, self.kind):
            return "moves the harm elsewhere"
        return self._only_hidden(run, gain)

    def caveats(self, run: Run) -> list[str]:
        """Where the records that a cure saved went, if they are not simply safe."""
        before, after = self.base.report["records"], run.report["records"]
        rise = {name: after[name] - before[name] for name in before}
        said = []
        if self.kind == "lost":
            saved = -rise["lost"]
            if rise["failed"] >= saved:
                said.append("It only turns lost records into failed ones, which the producer sees.")
            elif rise["failed"] > 0:
                said.append(f"It turns {rise['failed']:,} of the lost records into failed ones.")
            if self._offline(run) - self._offline(self.base):
                said.append("A partition ends the run with no leader, so the loss may yet come.")
        if self.kind in ("lost", "failed", "duplicated", "reordered") and rise["pending"] > max(
            1, NOISE * self.size
        ):
            said.append(f"It leaves {after['pending']:,} records unacknowledged when the run ends.")
        if self.kind == "skipped" and (waiting := self._left_waiting(run)) > NOISE * self.size:
            said.append(f"It leaves {waiting:,} more records unprocessed when the run ends.")
        if self.kind != "lost" and rise["lost"] > 0:
            said.append(f"It loses {rise['lost']:,} more acknowledged records.")
        if _rolls_under_way(run) > _rolls_under_way(self.base):
            said.append("The rolling restart is not over when the run ends.")
        return said

    def remainder(self, run: Run) -> list[str]:
        """Much of a wait may be left, and be too short for a finding."""
        if self.kind == "stalled" and not total(run, "stalled"):
            pause, lag = self._worst(run, "longest_pause_seconds"), self._worst(run, "peak_lag")
            if pause >= _NEARLY_A_STALL_SECONDS:
                return [f"The group still pauses for {pause:,.0f} s, and lags by {lag:,.0f}."]
        if self.kind in _SECONDS_OF and not total(run, "unwritable"):
            was, now = (max(self._unwritable(each), default=0) for each in (self.base, run))
            if now > max(was / 2, _WOBBLE["_seconds"]):
                return [f"Writes still wait for {now:,.0f} s in all, against {was:,.0f} s."]
        return []

    def _is(self, other: Data) -> bool:
        if not _overlap(self.finding, other):
            return False
        rivals = [f for f in self.base.report["findings"] if _overlap(f, other)]
        if self.finding not in rivals:
            return True
        # One partition or group can come to the same harm twice, for different reasons.
        same = [finding for finding in rivals if _subject(finding) == _subject(other)]
        nearest = min((_apart(finding, other) for finding in same), default=None)
        return nearest is None or (self.finding in same and _apart(self.finding, other) == nearest)

    def _only_hidden(self, run: Run, gain: int) -> str | None:
        """A finding can go while its clients are no better off."""
        enough = NOISE * gain
        if self.kind == "failed" and self._delivered(run) - self._delivered(self.base) < enough:
            return "only hides it: no more records are delivered"
        if self.kind == "slow" and self._delivered(self.base) - self._delivered(run) >= enough:
            return "only hides it: fewer records are delivered"
        if self.kind == "slow" and not self._is_quicker(run):
            return "only hides it: writes take just as long"
        if self.kind == "missing" and _copied(run) - _copied(self.base) < enough:
            return "only hides it: no more records are copied"
        doubled = self.kind == "duplicated" and self.finding.get("group")
        if doubled and _copied(self.base) - _copied(run) > max(self.size, NOISE * _copied(run)):
            return "only hides it: fewer records are copied at all"
        if self.kind == "skipped" and self._ahead(run)[-1] + self._left_waiting(run) < enough:
            return "only hides it: no more records are processed"
        if self.kind == "stalled" and self._waiting_saved(run) < enough * self._mean_wait():
            return "only hides it: the records are processed no sooner"
        if self.kind == "lagging" and max(self._ahead(run)) < enough:
            return "only hides it: the records are processed no sooner"
        if self.kind == "redelivered" and self._left_waiting(run) >= gain - enough:
            return "only hides it: the records are still waiting when the run ends"
        if self.kind == "redelivered" and self._silent_members(run) > self._silent_members(
            self.base
        ):
            return "only puts it off: a silent member still holds its partitions when the run ends"
        if seconds := _SECONDS_OF.get(self.kind):
            # A leader on paper is of no use, so both kinds go by the time with no writes. There
            # is none to save if the last leader never heard that it was fenced.
            states = self._own(self.base, "partition")
            outage = max((min(s[seconds], s["unwritable_seconds"]) for s in states), default=0)
            saved = sum(self._unwritable(self.base)) - sum(self._unwritable(run))
            if outage > _WOBBLE["_seconds"] and saved < NOISE * outage * gain / self.size:
                return "only hides it: writes wait just as long"
        return None

    def _unwritable(self, run: Run) -> list[float]:
        return [state["unwritable_seconds"] for state in self._own(run, "partition")]

    def _delivered(self, run: Run) -> int:
        acked: int = sum(producer["acked"] for producer in self._own(run, "producer"))
        return acked - int(run.report["records"]["lost"])

    def _is_quicker(self, run: Run) -> bool:
        """Slow is relative, so a setting that makes every write slow ends the finding too."""

        def ratio(figure: str) -> float:
            was, now = (
                max((p["latency_ms"][figure] for p in self._own(each, "producer")), default=0)
                for each in (self.base, run)
            )
            return float(now / was) if was else 1

        return min(ratio("p50"), ratio("p99")) < 1 - NOISE

    def _ahead(self, run: Run) -> list[int]:
        """How many more records the group has processed than in the base run, at each sample."""

        def done(each: Run, sample: int) -> int:
            own = (self.finding.get("group") or name for name in each.progress)
            return sum(each.progress[name][sample] for name in set(own) & each.progress.keys())

        return [done(run, sample) - done(self.base, sample) for sample in range(SAMPLES)]

    def _waiting_saved(self, run: Run) -> float:
        """Summed over records. A group that catches up anyway gains only in the middle of a run."""
        return float(sum(self._ahead(run)) * run.report["time"] / SAMPLES)

    def _mean_wait(self) -> float:
        """Records arrive throughout a stall, so they wait half of it on average."""
        return self._worst(self.base, "longest_pause_seconds") / 2

    def _worst(self, run: Run, figure: str) -> float:
        return float(max((group[figure] for group in self._own(run, "group")), default=0))

    def _left_waiting(self, run: Run) -> int:
        def waiting(each: Run) -> int:
            groups = self._own(each, "group")
            return sum(g["lag"] for g in groups if g["lag_seconds"] > _LONG_WAIT_SECONDS)

        return waiting(run) - waiting(self.base)

    def _silent_members(self, run: Run) -> int:
        silent = {
            node
            for fault in run.report["faults"]
            if fault["active"] and fault["action"] in ("freeze", "isolate")
            for node in ([fault["target"]] if isinstance(fault["target"], str) else fault["target"])
        }
        heard = sum(
            consumer["up"] and name not in silent
            for name, consumer in run.report["consumers"].items()
            if self.finding.get("group") in (None, consumer["group"])
        )
        return int(max(0, sum(group["members"] for group in self._own(run, "group")) - heard))

    def _offline(self, run: Run) -> set[str]:
        return {name for name, state in run.report["partitions"].items() if state["leader"] is None}

    def _own(self, run: Run, subject: str) -> list[Data]:
        """What the report says of the finding's partition, group or producer, or else of all."""
        name = self.finding.get(subject)
        return [data for key, data in run.report[f"{subject}s"].items() if name in (None, key)]


def _rolls_under_way(run: Run) -> int:
    return sum(roll["until"] is None for roll in run.report["rolling_restarts"])


def _copied(run: Run) -> int:
    return sum(processor["copied"] for processor in run.report["processors"].values())


def _subject(finding: Data) -> list[str | None]:
    return [finding.get(name) for name in _SUBJECT]


def _overlap(one: Data, other: Data) -> bool:
    """A finding that names no partition, group or producer may be about any."""
    of_logs, of_processors = (any(f.get(k) for f in (one, other)) for k in ("partition", "group"))
    if one["kind"] == "duplicated" and of_logs and of_processors:
        return False
    pairs = zip(_subject(one), _subject(other), strict=True)
    return one["kind"] == other["kind"] and all(None in (a, b) or a == b for a, b in pairs)


def _apart(one: Data, other: Data) -> float:
    return inf if None in (one["at"], other["at"]) else float(abs(one["at"] - other["at"]))
