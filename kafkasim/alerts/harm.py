"""When the run did harm, and when its faults began and ended."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kafkasim.engine import Engine
from kafkasim.errors import listing
from kafkasim.observe import report
from kafkasim.observe.journal import Entry
from kafkasim_actors.kernel.time import SECOND
from kafkasim_protocol.names import INTERNAL_TOPICS, split_partition, topic_of

LOOK_EVERY = SECOND
# Every restart leaves replicas behind for a while, and nobody wants to be paged for that.
_LONG_UNDER_REPLICATED = 60 * SECOND
_BRIEFEST = SECOND  # Every change of leader keeps writes out for some milliseconds.
_SAME_TROUBLE = 30 * SECOND  # Records that come to harm this close together are told as one.
_SCRIPTED = ("fault_started", "fault_healed", "restart_ordered", "change_applied", "action_failed")
_SENTENCES = {
    "unwritable": "{who} could not take acks=all writes for {time}",
    "under_replicated": "{who} lacked a replica for {time}",
    "slow": "writes to {who} were slow for {time}",
    "stalled": "records waited {time} for {who}, which made no progress",
    "lagging": "{who} fell ever further behind for {time}",
    "died": "{who} died of a fatal error",
    "failed": "{who} gave up on {records}",
    "lost": "{records} that had been acknowledged went missing",
    "duplicated": "{records} went into the log twice",
    "reordered": "{records} went into the log out of order",
    "missing": "{who} left {records} out of its output",
    "doubled": "{who} put {records} in its output twice",
    "held_back": "an open transaction kept {who} from reading for {time}",
    "skipped": "{who} skipped {records}",
    "redelivered": "{who} processed {records} again",
}


@dataclass
class Harm:
    kind: str
    since: int
    until: int
    subjects: set[str] = field(default_factory=set)  # Partitions, groups or producers.
    records: int = 0
    routine: bool = False  # No more than Kafka's own way of getting over a failure.

    def sentence(self) -> str:
        by_partition = self.kind in ("unwritable", "under_replicated", "slow")
        return _SENTENCES[self.kind].format(
            who=listing(sorted(self.subjects, key=split_partition if by_partition else None)),
            time=f"{(self.until - self.since) / SECOND:,.0f} s",
            records=f"{self.records:,} record{'s' * (self.records != 1)}",
        )


class HarmWatch:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._found: dict[tuple[str, str, int], Harm] = {}
        self._counts = Counter[tuple[str, str]]()
        self.faults: list[Entry] = []
        for entry in engine.journal.after(0):
            self._on_entry(entry)
        engine.journal.listeners.append(self._on_entry)

    def _on_entry(self, entry: Entry) -> None:
        if entry["type"] in _SCRIPTED:
            self.faults.append(entry)

    def look(self) -> None:
        now = self._engine.now
        for kind, subject, since, until, routine in self._lasting(now):
            if until - since >= _BRIEFEST:
                self._found[kind, subject, since] = Harm(kind, since, until, {subject}, 0, routine)
        for name, death in self._engine.recorder.deaths.down.items():
            self._found["died", name, death.at] = Harm("died", death.at, now, {name})
        counts = self._harmed_records()
        for (kind, subject), more in (counts - self._counts).items():
            self._found[kind, subject, now] = Harm(kind, now, now, {subject} - {""}, more)
        self._counts = counts

    def harm(self) -> list[Harm]:
        """In order, with what overlaps and is of one kind told as one."""
        merged: list[Harm] = []
        latest: dict[tuple[str, bool], Harm] = {}
        # Only the end of the run shows which backlogs were brief.
        backlogs = self._engine.recorder.backlogs.harmful()
        lagging = (Harm("lagging", case.since, case.until, {group}) for group, case in backlogs)
        found = [*self._found.values(), *lagging]
        for harm in sorted(found, key=lambda harm: (harm.since, harm.kind)):
            before = latest.get((harm.kind, harm.routine))
            if before and harm.since <= before.until + (_SAME_TROUBLE if harm.records else 0):
                before.until = max(before.until, harm.until)
                before.subjects |= harm.subjects
                before.records += harm.records
            else:
                latest[harm.kind, harm.routine] = replace(harm, subjects=set(harm.subjects))
                merged.append(latest[harm.kind, harm.routine])
        return merged

    def _lasting(self, now: int) -> Iterator[tuple[str, str, int, int, bool]]:
        """The latest of each. One that goes on is found again, with the same start."""
        recorder = self._engine.recorder
        for name in recorder.image.metadata.partitions:
            writes = recorder.writability.partitions[name]
            recent = writes.latest and (writes.reason or writes.latest.end >= now - LOOK_EVERY)
            # No client writes to an internal topic. What its loss does to groups is a stall.
            if (
                recent
                and topic_of(name) not in INTERNAL_TOPICS
                and (stretch := writes.stretch(now))
            ):
                yield "unwritable", name, stretch.start, stretch.end, not stretch.harmful
            if (since := recorder.ledger.partitions[name].under_replicated.since) is not None:
                yield "under_replicated", name, since, now, now - since < _LONG_UNDER_REPLICATED
        for _, spell in recorder.slowness.harmful():
            yield "slow", spell.partition, spell.since, spell.until, False
        for group in recorder.progress.groups.values():
            for place in group.places.values():
                if stall := place.stall(now):
                    yield (
                        "held_back" if stall.held_by else "stalled",
                        group.name,
                        stall.since,
                        now,
                        False,
                    )

    def _harmed_records(self) -> Counter[tuple[str, str]]:
        recorder = self._engine.recorder
        ledger, totals = recorder.ledger, report.records(recorder)
        counts = Counter({(kind, ""): totals[kind] for kind in ("lost", "duplicated", "reordered")})
        for name, producer in ledger.producers.items():
            counts["failed", name] = producer.failed
        for name, group in ledger.groups.items():
            counts["skipped", name] = ledger.skipped(name)
            counts["redelivered", name] = group.redelivered
        for name, processor in report.processors(recorder).items():
            counts["missing", name] = processor["missing"]
            counts["doubled", name] = processor["duplicated"]
        return counts
