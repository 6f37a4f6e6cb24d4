"""A commit that was acknowledged survives, until a later write replaces it or removes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kafkasim.check.cluster import Partition
from kafkasim.check.violations import Violate
from kafkasim_protocol.metadata.offsets_topic import records_in
from kafkasim_protocol.metadata.records import (
    CoordinatorRecord,
    OffsetCommitRecord,
    RemoveOffsetsRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import broker_name


class Write(NamedTuple):
    record: CoordinatorRecord
    offset: int | None  # None removes the commit.


class Term(NamedTuple):
    """Of a leader of one partition of the offsets topic."""

    topic_id: int
    epoch: int


@dataclass
class Commits:
    """One group's in one partition: the latest that is committed, and all written since."""

    writes: list[Write] = field(default_factory=list)
    acknowledged_in: Term | None = None


_CONTROLLERS = Term(-1, -1)


class CommitAudit:
    """A shard is named for its partition of the offsets topic, or is "" on the controller."""

    def __init__(
        self, partitions: Mapping[str, Partition], controller: Callable[[], str], violate: Violate
    ) -> None:
        self._partitions = partitions
        self._controller = controller
        self._violate = violate
        self._commits: dict[str, dict[str, dict[str, Commits]]] = {}  # Shard, group, partition.
        self._homes: dict[str, dict[str, Term]] = {}  # Where each group has written, since when.
        self.shards: dict[str, tuple[int, int]] = {}  # Topic id, and how far it has been followed.

    def written(self, node: str, shard: str, records: Sequence[CoordinatorRecord]) -> None:
        if shard:
            self.shards.setdefault(shard, (-1, 0))
        for record in records:
            if term := self._term(node, shard):
                self._homes.setdefault(record.group, {}).setdefault(shard, term)
            for commits, offset in self._touched(shard, record):
                commits.writes.append(Write(record, offset))

    def acknowledged(self, node: str, shard: str, records: Sequence[CoordinatorRecord]) -> None:
        if (term := self._term(node, shard)) is None:
            return
        for record in records:
            for commits, _ in self._touched(shard, record):
                own = (n for n, write in enumerate(commits.writes) if write.record is record)
                if (position := next(own, None)) is not None:
                    del commits.writes[:position]
                    commits.acknowledged_in = term

    def loaded(self, node: str, shard: str, offset_of: Callable[[str, str], int | None]) -> None:
        for group, commits in self._commits.get(shard, {}).items():
            self._check(node, shard, group, {name: offset_of(group, name) for name in commits})

    def fetched(
        self,
        node: str,
        shard: str,
        group: str,
        wanted: Iterable[str] | None,
        offsets: Mapping[str, int],
    ) -> None:
        names = self._commits.get(shard, {}).get(group, {}) if wanted is None else wanted
        self._check(node, shard, group, {name: offsets.get(name) for name in names})

    def newly_committed(self, partition: Partition) -> Iterator[CoordinatorRecord]:
        """The groups' records that have come below the high watermark since it last looked."""
        if partition.name not in self.shards or partition.state is None:
            return
        topic_id, start = self.shards[partition.name]
        self.shards[partition.name] = (partition.state.topic_id, partition.committed)
        start = start if topic_id == partition.state.topic_id else 0
        for record in records_in(partition.history.between(start, partition.committed)):
            if isinstance(record, TransactionEndRecord):
                continue
            if not self.may_have_lost_records(record.group):
                yield record

    def may_have_lost_records(self, group: str) -> bool:
        """Whether Kafka itself could have forgotten a generation of this group, and used it twice.

        It has two homes once partitions have been added to the offsets topic.
        """
        homes = self._homes.get(group, {})
        return len(homes) > 1 or any(self._rewound(shard, term) for shard, term in homes.items())

    def _check(self, node: str, shard: str, group: str, held: Mapping[str, int | None]) -> None:
        if not self.in_charge(node, shard):
            return  # Kafka's deposed coordinator answers from what it has, too.
        known = self._commits.get(shard, {}).get(group, {})
        for name, offset in held.items():
            commits = known.get(name)
            if commits is None or (term := commits.acknowledged_in) is None:
                continue
            if not self._rewound(shard, term) and all(w.offset != offset for w in commits.writes):
                detail = (
                    f"{_worded(commits.writes[0].offset)} was acknowledged for {name},"
                    f" but its coordinator, {node}, has {_worded(offset)}"
                )
                self._violate("acknowledged_commits_survive", f"group {group}", detail)

    def _touched(
        self, shard: str, record: CoordinatorRecord
    ) -> Iterator[tuple[Commits, int | None]]:
        offsets: Mapping[str, int | None]
        if isinstance(record, OffsetCommitRecord):
            offsets = {offset.partition: offset.offset for offset in record.offsets}
        elif isinstance(record, RemoveOffsetsRecord):
            offsets = dict.fromkeys(record.partitions)
        else:
            return
        known = self._commits.setdefault(shard, {}).setdefault(record.group, {})
        for name, offset in offsets.items():
            if name not in known:
                known[name] = Commits()
            yield known[name], offset

    def _term(self, node: str, shard: str) -> Term | None:
        if not shard:
            return _CONTROLLERS
        for replica in self._partitions[shard].replicas.values():
            if broker_name(replica.broker) == node:
                return Term(replica.log.topic_id, replica.term.epoch if replica.term else -1)
        return None

    def in_charge(self, node: str, shard: str) -> bool:
        if not shard:
            return node == self._controller()
        state = self._partitions[shard].state
        return bool(state and self._term(node, shard) == Term(state.topic_id, state.leader_epoch))

    def _rewound(self, shard: str, since: Term) -> bool:
        """Kafka promises nothing across an unclean election, or the loss of the whole topic."""
        if not shard:
            return False
        partition = self._partitions[shard]
        return (
            partition.state is None
            or partition.state.topic_id != since.topic_id
            or partition.unclean_epoch > since.epoch
            or partition.rewritten
        )


def _worded(offset: int | None) -> str:
    return "no offset" if offset is None else f"offset {offset}"
