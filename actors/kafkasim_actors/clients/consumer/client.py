"""Kafka's KafkaConsumer.poll: the one place where a consumer makes progress."""

from collections.abc import Callable

from anyio.abc import TaskGroup
from mypy_extensions import mypyc_attr

from kafkasim_actors.clients.cluster_client import Bootstrap, ClusterClient
from kafkasim_actors.clients.consumer.classic_membership import ClassicMembership
from kafkasim_actors.clients.consumer.consumer_membership import ConsumerMembership
from kafkasim_actors.clients.consumer.fetcher import Fetcher
from kafkasim_actors.clients.consumer.membership import ConsumerParts, Membership
from kafkasim_actors.clients.consumer.offset_fetcher import OffsetFetcher
from kafkasim_actors.clients.consumer.subscriptions import Records, Subscriptions
from kafkasim_actors.clients.coordinator_link import CoordinatorLink
from kafkasim_actors.clients.error_table import Handling
from kafkasim_actors.kernel.time import NEVER
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_actors.snapshots import ConsumerSnapshot, PositionSnapshot
from kafkasim_protocol.settings import ConsumerConfig


@mypyc_attr(allow_interpreted_subclasses=True)
class ConsumerClient:
    def __init__(
        self,
        process: Process,
        config: ConsumerConfig,
        group: str,
        topics: tuple[str, ...],
        bootstrap: Bootstrap,
        pattern: str | None = None,
    ) -> None:
        self._process = process
        self._clock = process.clock
        self._news = Signal(process)
        self.subscriptions = subscriptions = self._new_subscriptions()
        self.cluster = cluster = ClusterClient(
            process,
            config,
            bootstrap,
            auto_create=config.allow_auto_create_topics,
            on_metadata=self._on_metadata,
        )
        cluster.want(topics)
        coordinator = CoordinatorLink(process, config, cluster, group, on_refused=self._on_refused)
        parts = ConsumerParts(
            process,
            config,
            group,
            topics,
            pattern,
            cluster,
            coordinator,
            subscriptions,
            self._waker(),
        )
        self.membership: Membership = (
            self._new_classic_member(parts)
            if config.group_protocol == "classic"
            else process.seam(ConsumerMembership)(parts)
        )
        self._fetcher = self._new_fetcher(parts, OffsetFetcher(parts, self.membership))

    def _waker(self) -> Callable[[], None]:
        """What to call when there is work to do."""
        return self._news.notify

    def _new_subscriptions(self) -> Subscriptions:
        return Subscriptions(self._waker())

    def _new_classic_member(self, parts: ConsumerParts) -> ClassicMembership:
        return ClassicMembership(parts)

    def _new_fetcher(self, parts: ConsumerParts, offsets: OffsetFetcher) -> Fetcher:
        return Fetcher(parts, offsets, self._on_fetched, self.membership.refused)

    def start(self, tasks: TaskGroup) -> None:
        """Begin the work that goes on beside the application's calls."""
        tasks.start_soon(self.membership.keep_joined)
        tasks.start_soon(self.membership.keep_heartbeating)
        tasks.start_soon(self._interrupt_poll_on_stop)

    async def poll(self, until: int = NEVER, slow: bool = False) -> list[Records]:
        """Wait for records. It returns none at `until`, or once the application has to end.

        `slow` says that the application takes time over each record.
        """
        membership, fetcher = self.membership, self._fetcher
        membership.enter_poll()
        records: list[Records] = []
        while not (self._process.stop_requested or membership.failure):
            if membership.holds_poll:
                await self._news.wait()
                continue
            if self._clock.now >= membership.next_auto_commit:
                membership.auto_commit()
            if self.subscriptions.changed:
                fetcher.update_positions()
            records = fetcher.collect()
            fetcher.send_fetches()
            if records or self._clock.now >= until or membership.failure:
                break
            await self._news.wait(until)
        membership.leave_poll()
        return records

    async def close(self) -> None:
        """And end the process. An application closes its consumer after an exception too."""
        failure = self.membership.failure
        await self.membership.close()
        if failure:
            self._process.give_up(f"failed: {failure}")
        else:
            self._process.exit("closed")

    def snapshot(self, committing: bool) -> ConsumerSnapshot:
        positions = self.subscriptions.positions
        return ConsumerSnapshot(
            polling=self.membership.polling,
            committing=committing,
            in_group=self.membership.in_group,
            positions={
                name: PositionSnapshot(p.offset, p.epoch, p.preferred)
                for name, p in positions.items()
            },
        )

    async def _interrupt_poll_on_stop(self) -> None:
        """KafkaConsumer.wakeup, from a shutdown hook."""
        await self._process.stopping()
        self._news.notify()

    def _on_fetched(self) -> None:
        if self._fetcher.buffered:
            self._news.notify()
        elif self.membership.polling:
            self._fetcher.send_fetches()

    def _on_refused(self, error: int) -> None:
        self.membership.refused("its search for a coordinator", error)

    def _on_metadata(self) -> None:
        for topic, error in self.cluster.topics.items():
            if error and self.cluster.handling("Metadata", error) is Handling.THROW:
                self.membership.refused(f"its request for the metadata of {topic}", error)
        self.membership.on_metadata()
        self.subscriptions.touch(*self.subscriptions.positions.values())
