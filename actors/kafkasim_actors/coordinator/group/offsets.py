"""Kafka's OffsetMetadataManager: committing, fetching, deleting and expiring a group's offsets."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from kafkasim_actors.coordinator.group.classic_group import ClassicGroup, GroupState
from kafkasim_actors.coordinator.group.consumer_group import ConsumerGroup
from kafkasim_actors.coordinator.runtime import CoordinatorRuntime, OnWritten
from kafkasim_actors.events import OffsetsExpired
from kafkasim_protocol.consumer_protocol import PROTOCOL_TYPE, decode_subscription
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.offset_commit import OffsetCommitRequest, OffsetCommitResponse
from kafkasim_protocol.messages.offset_delete import OffsetDeleteRequest, OffsetDeleteResponse
from kafkasim_protocol.messages.offset_fetch import OffsetFetchRequest, OffsetFetchResponse
from kafkasim_protocol.messages.txn_offset_commit import TxnOffsetCommitRequest
from kafkasim_protocol.metadata.image import GroupImage, StoredOffset
from kafkasim_protocol.metadata.records import (
    OffsetCommitRecord,
    PendingOffset,
    PendingOffsetsRecord,
    RemoveOffsetsRecord,
    TransactionEndRecord,
)
from kafkasim_protocol.names import topic_of

OFFSET_METADATA_MAX_BYTES = 4096
_MINUTE_MS = 60_000

Commit = TypeVar("Commit", OffsetCommitRequest, TxnOffsetCommitRequest)


class _Replaced(NamedTuple):
    """What a commit that is still in flight has overwritten."""

    write: int
    group: str
    offsets: dict[str, StoredOffset | None]


class OffsetManager:
    def __init__(self, runtime: CoordinatorRuntime, stored: GroupImage) -> None:
        self._runtime = runtime
        self._stored = stored
        self._replaced = deque[_Replaced]()  # Oldest first.

    def on_loaded(self) -> None:
        def offset_of(group: str, partition: str) -> int | None:
            stored = self._stored.offsets.get(group, {}).get(partition)
            return stored.committed.offset if stored else None

        self._runtime.observer.offsets_loaded(self._runtime.node, self._runtime.name, offset_of)

    def commit(
        self,
        request: Commit,
        check_sender: Callable[[Commit], int],
        respond: Callable[[OffsetCommitResponse], None],
    ) -> None:
        existing = self._runtime.metadata.partitions
        known = [offset for offset in request.partitions if offset.partition in existing]
        unknown = tuple([o.partition for o in request.partitions if o.partition not in existing])
        if not known:  # Kafka's broker answers this without the coordinator.
            respond(OffsetCommitResponse(0, unknown_partitions=unknown))
        elif error := check_sender(request):
            respond(OffsetCommitResponse(error, unknown_partitions=unknown))
        else:
            limit = OFFSET_METADATA_MAX_BYTES
            record: OffsetCommitRecord | PendingOffsetsRecord
            record = OffsetCommitRecord(
                group=request.group,
                offsets=tuple([offset for offset in known if len(offset.metadata) <= limit]),
                timestamp=self._runtime.timestamp,
                generation=request.generation,
            )
            if isinstance(request, TxnOffsetCommitRequest) and record.offsets:
                producer = request.producer_id, request.producer_epoch
                pending = [PendingOffset(*producer, o, record.timestamp) for o in record.offsets]
                record = PendingOffsetsRecord(request.group, tuple(pending), request.generation)
            large = tuple([offset.partition for offset in known if len(offset.metadata) > limit])
            response = OffsetCommitResponse(0, unknown_partitions=unknown, metadata_too_large=large)
            stored = self._stored.offsets.get(request.group, {})
            before = {offset.partition: stored.get(offset.partition) for offset in known}
            self._runtime.write_and_reply([record], request, response, respond)
            self._in_flight().append(_Replaced(self._runtime.writes, request.group, before))

    def end_transaction(self, marker: TransactionEndRecord, then: OnWritten) -> None:
        """replayEndTransactionMarker: the producer's pending offsets now count, or are dropped."""
        runtime, commits = self._runtime, self._stored.pending.committed_by(marker)

        def on_written(error: int) -> None:
            if not error:
                runtime.observer.coordinator_acknowledged(runtime.node, runtime.name, commits)
            then(error)

        for commit in commits:
            stored = self._stored.offsets.get(commit.group, {})
            before = {offset.partition: stored.get(offset.partition) for offset in commit.offsets}
            self._in_flight().append(_Replaced(runtime.writes + 1, commit.group, before))
        runtime.observer.coordinator_wrote(runtime.node, runtime.name, commits)
        runtime.write([marker], on_written)

    def partitions(self, group: str) -> list[str]:
        """Those for which a group has an offset, be it only pending."""
        return list(
            {**self._stored.offsets.get(group, {}), **self._stored.pending.partitions(group)}
        )

    def fetch(
        self, request: OffsetFetchRequest, respond: Callable[[OffsetFetchResponse], None]
    ) -> None:
        stored = self._stored.offsets.get(request.group, {})
        if request.at_once:
            stored = self._without_commits_in_flight(request.group, stored)
        wanted = stored if request.wanted is None else request.wanted
        offsets = tuple(stored[name].committed for name in wanted if name in stored)
        runtime, found = self._runtime, {offset.partition: offset.offset for offset in offsets}
        runtime.observer.offsets_fetched(
            runtime.node, runtime.name, request.group, request.wanted, found
        )
        response = OffsetFetchResponse(0, offsets)
        # KIP-447. A partition's new owner must not start from an offset that is about to move.
        if request.require_stable and (pending := self._stored.pending.partitions(request.group)):
            stable = tuple(offset for offset in offsets if offset.partition not in pending)
            response = OffsetFetchResponse(0, stable, tuple(n for n in wanted if n in pending))
        if request.at_once:
            respond(response)
        else:  # Behind the writes in flight, so that nobody sees an offset that is not yet durable.
            runtime.write_and_reply((), request, response, respond)

    def _without_commits_in_flight(
        self, group: str, stored: dict[str, StoredOffset]
    ) -> dict[str, StoredOffset]:
        """Kafka reads at its last committed offset, so tools show lag while commits are stuck."""
        offsets: dict[str, StoredOffset | None] = dict(stored)
        for replaced in reversed(self._in_flight()):
            if replaced.group == group:
                offsets |= replaced.offsets
        return {name: offset for name, offset in offsets.items() if offset}

    def _in_flight(self) -> deque[_Replaced]:
        while self._replaced and self._replaced[0].write <= self._runtime.committed_writes:
            self._replaced.popleft()
        return self._replaced

    def delete(
        self,
        group: ClassicGroup | ConsumerGroup,
        request: OffsetDeleteRequest,
        respond: Callable[[OffsetDeleteResponse], None],
    ) -> None:
        """KIP-496. Offsets that are in use stay, or the next rebalance would reset them."""
        if isinstance(group, ConsumerGroup):
            in_use: set[str] | None = group.subscribed_topics()
        else:
            in_use = _subscribed(group, (m.protocols[0].metadata for m in group.members.values()))
        if in_use is None:
            respond(request.refuse(Error.NON_EMPTY_GROUP))
            return
        refused = {}
        for name in request.unwanted:
            if name not in self._runtime.metadata.partitions:
                refused[name] = Error.UNKNOWN_TOPIC_OR_PARTITION
            elif topic_of(name) in in_use:
                refused[name] = Error.GROUP_SUBSCRIBED_TO_TOPIC
        unwanted = set(request.unwanted).difference(refused)
        gone = tuple(name for name in self.partitions(group.name) if name in unwanted)
        records = [RemoveOffsetsRecord(group.name, gone)] if gone else []
        response = OffsetDeleteResponse(0, tuple(refused.items()))
        self._runtime.write_and_reply(records, request, response, respond)

    def expire(self, group: ClassicGroup | ConsumerGroup) -> None:
        runtime = self._runtime
        cutoff = runtime.timestamp - runtime.config.offsets_retention_minutes * _MINUTE_MS
        pending = self._stored.pending.partitions(group.name)
        old = expired_offsets(group, self._stored, cutoff)
        if expired := tuple(name for name in old if name not in pending):
            runtime.write([RemoveOffsetsRecord(group.name, expired)])
            runtime.emit(OffsetsExpired(group.name, expired))

    def forget_group(self, group: str) -> list[RemoveOffsetsRecord]:
        partitions = tuple(self.partitions(group))
        return [RemoveOffsetsRecord(group, partitions)] if partitions else []

    def forget_topic(self, topic: str) -> list[RemoveOffsetsRecord]:
        """OffsetMetadataManager.onPartitionsDeleted, or a new topic of that name would get them."""
        return [
            RemoveOffsetsRecord(group, partitions)
            for group in {**self._stored.offsets, **self._stored.pending.groups}
            if (
                partitions := tuple(
                    name for name in self.partitions(group) if topic_of(name) == topic
                )
            )
        ]


def expired_offsets(
    group: ClassicGroup | ConsumerGroup, stored: GroupImage, cutoff: int
) -> tuple[str, ...]:
    """The partitions whose offsets have been out of use since the timestamp `cutoff`.

    ClassicGroup.offsetExpirationCondition (KIP-211). If only the time of the commit counted, a
    live group would lose its place in a quiet topic.
    """
    offsets = stored.offsets.get(group.name, {})
    old = tuple(partition for partition, offset in offsets.items() if offset.timestamp <= cutoff)
    if isinstance(group, ConsumerGroup):
        # Here only the commit counts, so offsets that are old enough go as the last member leaves.
        topics = group.subscribed_topics()
        return tuple(partition for partition in old if topic_of(partition) not in topics)
    if group.state is GroupState.EMPTY:
        if group.name not in stored.groups:
            return old  # It has only ever been used to store offsets.
        return tuple(offsets) if stored.groups[group.name].timestamp <= cutoff else ()
    if old and group.state is GroupState.STABLE:
        in_use = _subscribed(group, (m.metadata(group.protocol) for m in group.members.values()))
        if in_use is not None:
            return tuple(partition for partition in old if topic_of(partition) not in in_use)
    return ()


def _subscribed(group: ClassicGroup, subscriptions: Iterable[bytes]) -> set[str] | None:
    """The topics that these name; None if there is no telling, as its members are no consumers."""
    if group.members and group.protocol_type != PROTOCOL_TYPE:
        return None
    try:
        return {topic for data in subscriptions for topic in decode_subscription(data).topics}
    except ValueError:
        return None
