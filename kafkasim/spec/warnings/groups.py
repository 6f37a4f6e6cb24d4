"""What keeps consumers out of their groups, or from keeping their place in a topic."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kafkasim.errors import listing
from kafkasim.spec.actions.client_changes import ResetOffsets
from kafkasim.spec.in_force.clients import (
    Consumer,
    Processor,
)
from kafkasim.spec.in_force.timeline import InForce
from kafkasim.spec.reading.units import format_duration
from kafkasim.spec.warnings.problems import (
    Problem,
    beside,
)
from kafkasim_actors.kernel.time import MS
from kafkasim_protocol.settings import (
    broker_config,
)


class Groups:
    def __init__(self, scenario: InForce) -> None:
        self._scenario = scenario
        self._controller = broker_config(scenario.cluster.config)
        self._by_instance_id: dict[tuple[str, str], Consumer] = {}
        self._by_assignors: dict[str, dict[tuple[str, ...], Consumer]] = defaultdict(dict)
        self._by_protocol: dict[str, dict[str, Consumer]] = defaultdict(dict)
        self._not_committing: dict[Consumer, str] = {}  # With the place since when.
        self._not_resetting: dict[Consumer, str] = {}
        self._given_offsets = {
            step.action.group for step in scenario.timeline if isinstance(step.action, ResetOffsets)
        }

    def admit(self, consumer: Consumer, place: str, now: int) -> Iterator[Problem]:
        config = consumer.config
        if config.enable_auto_commit or consumer.commit_every or isinstance(consumer, Processor):
            self._not_committing.pop(consumer, None)
        else:
            self._not_committing.setdefault(consumer, place)
        if config.auto_offset_reset == "none":
            self._not_resetting.setdefault(consumer, place)
        else:
            self._given_offsets.add(consumer.group)
        self._by_protocol[consumer.group][config.group_protocol] = consumer
        classic = config.group_protocol == "classic"
        yield from self._session_timeout(consumer) if classic else self._turned_away(consumer, now)
        yield from self._shared_instance_id(consumer, now)
        if classic:
            yield from self._no_common_assignor(consumer, now)
        if consumer.interval > config.max_poll_interval_ms * MS:
            yield Problem(
                "consumers that are too slow for their max.poll.interval.ms",
                f"{consumer.label} takes {format_duration(consumer.interval)} for one record, which"
                f" is above its max.poll.interval.ms ({config.max_poll_interval_ms:,}), so it drops"
                " out of its group whenever it has work",
            )

    def without_offsets(self) -> Iterator[tuple[str, Problem]]:
        for consumer, place in self._not_committing.items():
            cause = (
                f"{consumer.label} never commits, because it has enable.auto.commit=false and no"
                " commit_every, so its work does not lower the lag and a restart loses its place"
            )
            yield place, Problem("consumers that never commit", cause)
        for consumer, place in self._not_resetting.items():
            if consumer.group not in self._given_offsets:
                word = "none" if consumer.profile == "java" else "error"
                cause = (
                    f"{consumer.label} has auto.offset.reset={word} and nothing gives group"
                    f" {consumer.group} an offset to start from, so it dies once it has a partition"
                )
                yield place, Problem("consumers with no offset to start from", cause)

    def unused_settings(self, configured: Iterable[str]) -> Iterator[tuple[str, Problem]]:
        """With no simulated consumer at all, they are taken to be for real ones."""
        for group in configured if self._by_protocol else ():
            if "consumer" not in self._by_protocol.get(group, ()):
                cause = (
                    f"no consumer is in group {group} with group.protocol=consumer,"
                    " so these settings have no effect on any"
                )
                yield f"groups.{group}", Problem("groups whose settings have no effect", cause)

    def _turned_away(self, consumer: Consumer, now: int) -> Iterator[Problem]:
        """What keeps out a member that uses the consumer protocol."""
        values, assignor = self._scenario.brokers.values, consumer.config.group_remote_assignor
        if assignor and all(assignor not in names for names in values("group.consumer.assignors")):
            yield Problem(
                "consumers whose group.remote.assignor is refused",
                f"the group.remote.assignor of {consumer.label} ({assignor}) is not in"
                " group.consumer.assignors, so it cannot join its group",
            )
        other = self._by_protocol[consumer.group].get("classic", consumer)
        forbidden = values("group.consumer.migration.policy").keys() <= {"downgrade", "disabled"}
        running = beside(consumer, other, now) and other.start < now
        if forbidden and running and other.config.group_protocol == "classic":
            yield Problem(
                "consumers that may not upgrade their group",
                f"{consumer.label} uses the consumer protocol and {other.label} the classic one,"
                " and group.consumer.migration.policy forbids upgrading group"
                f" {consumer.group}, so {consumer.label} cannot join it",
            )

    def _session_timeout(self, consumer: Consumer) -> Iterator[Problem]:
        cluster, values = self._scenario.cluster, self._scenario.brokers.values
        least = self._controller.group_min_session_timeout_ms
        most = self._controller.group_max_session_timeout_ms
        if cluster.metadata == "zookeeper" or cluster.coordinator == "brokers":
            # Any broker may be the coordinator.
            least = min(values("group.min.session.timeout.ms"))
            most = max(values("group.max.session.timeout.ms"))
        if not least <= (timeout := consumer.config.session_timeout_ms) <= most:
            limit = f"above group.max.session.timeout.ms ({most:,})"
            if timeout < least:
                limit = f"below group.min.session.timeout.ms ({least:,})"
            yield Problem(
                "consumers whose session.timeout.ms is refused",
                f"the session.timeout.ms of {consumer.label} ({timeout:,}) is {limit},"
                " so it cannot join its group",
            )

    def _shared_instance_id(self, consumer: Consumer, now: int) -> Iterator[Problem]:
        instance_id = consumer.config.group_instance_id
        if instance_id is None or consumer.instances:  # Instances get a number after the id.
            return
        other = self._by_instance_id.get((consumer.group, instance_id), consumer)
        self._by_instance_id[consumer.group, instance_id] = consumer
        if beside(consumer, other, now) and other.config.group_instance_id == instance_id:
            yield Problem(
                "consumers that share a group.instance.id",
                f"{other.label} and {consumer.label} have the same group.instance.id"
                f" ({instance_id}) in group {consumer.group}, so one fences the other",
            )

    def _no_common_assignor(self, consumer: Consumer, now: int) -> Iterator[Problem]:
        offered = consumer.config.partition_assignment_strategy
        members = self._by_assignors[consumer.group]
        members[offered] = consumer
        for other in members.values():
            theirs = other.config.partition_assignment_strategy
            if (
                beside(consumer, other, now)
                and other.config.group_protocol == "classic"
                and set(offered).isdisjoint(theirs)
            ):
                yield Problem(
                    "consumers with no assignor in common",
                    f"{listing(sorted([other.label, consumer.label]))} have no assignor in common"
                    f" in their partition.assignment.strategy, so group {consumer.group} refuses"
                    " the one that joins later",
                )
