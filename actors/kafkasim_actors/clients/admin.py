"""Kafka's KafkaAdminClient: each call is tried again until it is answered or its time is up."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import anyio

from kafkasim_actors.clients.cluster_client import Bootstrap, ClusterClient
from kafkasim_actors.clients.coordinator_link import CoordinatorLink
from kafkasim_actors.runtime.node import Process
from kafkasim_protocol.errors import NO_REPLY, RETRIABLE, ApiError, Error
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.common import OffsetQuery
from kafkasim_protocol.messages.delete_groups import DeleteGroupsRequest
from kafkasim_protocol.messages.join_group import NO_GENERATION
from kafkasim_protocol.messages.list_offsets import ListOffsetsRequest
from kafkasim_protocol.messages.list_partition_reassignments import (
    ListPartitionReassignmentsRequest,
    Reassignment,
)
from kafkasim_protocol.messages.metadata import MetadataRequest, MetadataResponse
from kafkasim_protocol.messages.offset_commit import CommittedOffset, OffsetCommitRequest
from kafkasim_protocol.names import NO_LEADER, partition_name
from kafkasim_protocol.settings import ClientConfig

API_TIMEOUT_S = 60  # default.api.timeout.ms
_TRY_AGAIN = NO_REPLY | {Error.NOT_CONTROLLER}


class AdminClient:
    def __init__(self, process: Process, bootstrap: Bootstrap) -> None:
        self._process = process
        self._config = ClientConfig()
        self._cluster = ClusterClient(process, self._config, bootstrap)

    async def call(self, request: AdminRequest) -> None:
        """Raises ApiError if the cluster refuses, or does not answer in time."""
        with self.deadline():
            while True:
                channel = self._cluster.network.least_loaded()
                response = await channel.request(request, self._config.request_timeout_ms)
                if response.error not in _TRY_AGAIN:
                    break
                await self._back_off()
        if response.error:
            raise ApiError(response.error, response.message)

    async def describe(self, topics: tuple[str, ...] | None) -> MetadataResponse:
        with self.deadline():
            while True:
                channel = self._cluster.network.least_loaded()
                request = MetadataRequest(topics, allow_auto_topic_creation=False)
                response = await channel.request(request, self._config.request_timeout_ms)
                if not response.error:
                    return response
                await self._back_off()

    async def list_reassignments(self) -> tuple[Reassignment, ...]:
        with self.deadline():
            while True:
                channel, request = (
                    self._cluster.network.least_loaded(),
                    ListPartitionReassignmentsRequest(),
                )
                response = await channel.request(request, self._config.request_timeout_ms)
                if not response.error:
                    return response.reassignments
                await self._back_off()

    async def list_offsets(self, topic: str, target: int) -> dict[str, int]:
        """Each partition's offset for `target`. Call it within a `deadline`."""
        offsets: dict[str, int] = {}
        while True:
            (described,) = (await self.describe((topic,))).topics
            if described.error:
                raise ApiError(described.error, f"there is no topic {topic}")
            queries: dict[int, list[OffsetQuery]] = {}
            for number, partition in enumerate(described.partitions):
                query = OffsetQuery(partition_name(topic, number), partition.leader_epoch, target)
                queries.setdefault(partition.leader, []).append(query)
            queries.pop(NO_LEADER, None)
            for leader, asked in queries.items():
                request = ListOffsetsRequest(tuple(asked))
                channel = self._cluster.channel(leader)
                response = await channel.request(request, self._config.request_timeout_ms)
                offsets |= {a.partition: a.offset for a in response.partitions if not a.error}
            if len(offsets) >= len(described.partitions):
                return offsets
            await self._back_off()

    async def alter_group_offsets(self, group: str, offsets: Mapping[str, int]) -> None:
        """Admin.alterConsumerGroupOffsets. Call it within a `deadline`.

        It commits as nobody, which only an empty group allows: a member would overwrite it.
        """
        coordinator = CoordinatorLink(self._process, self._config, self._cluster, group)
        request = OffsetCommitRequest(
            group=group,
            member_id="",
            instance_id=None,
            generation=NO_GENERATION,
            partitions=tuple(CommittedOffset(name, offset) for name, offset in offsets.items()),
        )
        while (error := (await coordinator.request(request)).error) in RETRIABLE:
            await self._back_off()
        if error:
            occupied = error == Error.UNKNOWN_MEMBER_ID
            raise ApiError(error, f"group {group} still has members" if occupied else "")

    async def delete_group(self, group: str) -> None:
        coordinator = CoordinatorLink(self._process, self._config, self._cluster, group)
        request = DeleteGroupsRequest(group)
        with self.deadline():
            while (error := (await coordinator.request(request)).error) in RETRIABLE:
                await self._back_off()
        if error == Error.NON_EMPTY_GROUP:
            raise ApiError(error, f"group {group} still has members")
        if error:
            unknown = error == Error.GROUP_ID_NOT_FOUND
            raise ApiError(error, f"there is no group {group}" if unknown else "")

    async def _back_off(self) -> None:
        await anyio.sleep(self._config.retry_backoff_ms / 1000)

    @contextmanager
    def deadline(self) -> Iterator[None]:
        try:
            with anyio.fail_after(API_TIMEOUT_S):
                yield
        except TimeoutError:
            problem = f"the cluster did not answer within {API_TIMEOUT_S} s"
            raise ApiError(Error.REQUEST_TIMED_OUT, problem) from None
