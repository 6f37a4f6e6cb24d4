"""Operations that take several requests."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import anyio

from kafkasim_actors.clients.admin.client import AdminClient
from kafkasim_actors.clients.coordinator_link import CoordinatorLink
from kafkasim_protocol.errors import RETRIABLE, ApiError, Error
from kafkasim_protocol.messages.alter_partition_reassignments import (
    AlterPartitionReassignmentsRequest,
)
from kafkasim_protocol.messages.common import OffsetQuery
from kafkasim_protocol.messages.join_group import NO_GENERATION
from kafkasim_protocol.messages.list_offsets import EARLIEST, LATEST, ListOffsetsRequest
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitRequest
from kafkasim_protocol.names import NO_LEADER, partition_name

_CHECK_PROGRESS_EVERY_S = 1


async def reset_offsets(group: str, topic: str, to: str | int, admin: AdminClient) -> None:
    """As kafka-consumer-groups does it: only for an empty group, and never outside the log."""
    with admin.deadline():
        starts = await _list_offsets(admin, topic, EARLIEST)
        ends = await _list_offsets(admin, topic, LATEST)
        if isinstance(to, int):
            targets = {name: min(max(to, start), ends[name]) for name, start in starts.items()}
        else:
            targets = starts if to == "earliest" else ends
        offsets = tuple(CommittedOffset(name, offset) for name, offset in targets.items())
        coordinator = CoordinatorLink(admin.process, admin.config, admin.cluster, group)
        request = OffsetCommitRequest(group, "", None, NO_GENERATION, offsets)
        while (error := (await coordinator.request(request)).error) in RETRIABLE:
            await admin.back_off()
    if error:
        occupied = error == Error.UNKNOWN_MEMBER_ID
        raise ApiError(error, f"group {group} still has members" if occupied else "")


async def _list_offsets(admin: AdminClient, topic: str, target: int) -> dict[str, int]:
    offsets: dict[str, int] = {}
    while True:
        (described,) = (await admin.describe((topic,))).topics
        if described.error:
            raise ApiError(described.error, f"there is no topic {topic}")
        queries: dict[int, list[OffsetQuery]] = {}
        for number, partition in enumerate(described.partitions):
            query = OffsetQuery(partition_name(topic, number), partition.leader_epoch, target)
            queries.setdefault(partition.leader, []).append(query)
        queries.pop(NO_LEADER, None)
        for leader, asked in queries.items():
            request = ListOffsetsRequest(tuple(asked))
            channel = admin.cluster.channel(leader)
            response = await channel.request(request, admin.config.request_timeout_ms)
            offsets |= {a.partition: a.offset for a in response.partitions if not a.error}
        if len(offsets) >= len(described.partitions):
            return offsets
        await admin.back_off()


async def drain_broker(leaving: int, racks: Mapping[int, str | None], admin: AdminClient) -> None:
    """Move every replica off a broker, to those in `racks`, and wait until all have arrived."""
    while True:
        # Moving replicas can take hours, so an outage on the way only delays it.
        with suppress(ApiError):
            response = await admin.describe(None)
            partitions = {
                partition_name(topic.name, number): partition
                for topic in response.topics
                for number, partition in enumerate(topic.partitions)
            }
            load = Counter(broker for state in partitions.values() for broker in state.replicas)
            if not load[leaving]:
                return
            for name, state in partitions.items():
                brokers = state.replicas
                spare = [b for b in response.brokers if b in racks and b not in brokers]
                # During a move, `replicas` holds both the old and the new, so wait for its end.
                if leaving in brokers and not state.reassigning and spare:
                    used = [racks.get(broker) for broker in brokers if broker != leaving]
                    heir = min(spare, key=lambda b: (used.count(racks[b]), load[b]))
                    load[heir] += 1
                    target = tuple(heir if broker == leaving else broker for broker in brokers)
                    await admin.call(AlterPartitionReassignmentsRequest(name, target))
        await anyio.sleep(_CHECK_PROGRESS_EVERY_S)
