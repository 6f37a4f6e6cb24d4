"""Looks at each pause of a group, to tell a stall from a consumer that is only slow."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from kafkasim.errors import listing
from kafkasim.observe.evidence import Evidence
from kafkasim.observe.obstacles import Obstacles
from kafkasim.observe.progress import GroupProgress, Place, Progress
from kafkasim.observe.snapshot import ClusterSnapshot, ConsumerNode
from kafkasim.observe.writability import Writability
from kafkasim_actors.events import InternalTopicRefused, NodeDown, PollTimeout
from kafkasim_actors.kernel.time import SECOND
from kafkasim_actors.snapshots import GroupSnapshot
from kafkasim_protocol.metadata.image import ClusterImage
from kafkasim_protocol.names import OFFSETS_TOPIC, broker_name, client_of

_WORTH_A_LOOK = 5 * SECOND


class StallPatrol:
    """One round. The reasons that it notes have {} for the partition."""

    def __init__(
        self,
        cluster: ClusterSnapshot,
        obstacles: Obstacles,
        image: ClusterImage,
        writability: Writability,
        evidence: Evidence,
    ) -> None:
        self._cluster = cluster
        self._obstacles = obstacles
        self._image = image
        self._writability = writability
        self._evidence = evidence

    def look_at(self, progress: Progress, group: GroupProgress) -> None:
        now = self._cluster.now
        paused = []
        for place in group.places.values():
            if place.paused_since is not None:
                progress.reconsider(group, place, now)  # Retention may have taken what waited.
            if place.paused_since is not None and now - place.paused_since >= _WORTH_A_LOOK:
                paused.append(place)
        if not paused:
            return
        consumers = self._cluster.consumers
        members = [consumers[name] for name in group.subscribers if name in consumers]
        real = [name for name in group.subscribers if name not in consumers]
        owners = owners_among(members)
        for_all = None if real else self._none_running(members)
        for place in paused:
            name = place.ledger.name
            owner = owners.get(name)
            reason: str | None
            if not for_all and (holder := self._open_transaction(place, owner, bool(real))):
                place.held_by = holder
                reason = (
                    f"an open transaction of {holder} kept the last stable offset of {{}} from"
                    " moving, and a read_committed consumer reads nothing past that"
                )
            elif owner:
                reason = for_all or self._holds_up_owner(group, place, owner)
            elif real:  # The wire does not show whether a real consumer is busy or stuck.
                reason = self._writability.unreadable(name, real[0])
            else:
                reason = for_all or self._no_owner(group, name, members)
            if reason is None:
                group.end_stall(place, now)
                continue
            place.reasons = place.reasons or Counter()
            place.reasons[reason] += 1
            lag = next(progress.lags(group.name, [name]), None)
            place.repeats_from = lag.offset if lag and group.repeating else None

    def _open_transaction(self, place: Place, owner: ConsumerNode | None, real: bool) -> str | None:
        """The producer of one that a reader has come up against."""
        if (oldest := place.ledger.history.oldest_open()) is None:
            return None
        if owner and owner.state:
            reading = owner.state.polling and not owner.frozen
            if not (reading and owner.setup.settings.read_committed):
                return None
        elif not real:
            return None
        before = place.ledger.history.standing(place.offset, oldest.first_offset)
        return None if any(before) else client_of(oldest.origin)

    def _none_running(self, members: list[ConsumerNode]) -> str | None:
        if not members or any(node.up and not node.frozen for node in members):
            return None
        who = f"the group's only consumer, {members[0].name},"
        if len(members) > 1:
            who = f"every consumer of the group ({listing(node.name for node in members)})"
        if all(node.frozen for node in members):
            return f"{who} was frozen"
        for node in members:
            if node.gave_up and (death := self._evidence.latest(node.name, NodeDown)):
                last_words = death.event.sentence(node.name).removesuffix(".")
                return f"{who} was down, after {last_words}"
        return f"{who} was down{' or frozen' if any(node.up for node in members) else ''}"

    def _holds_up_owner(
        self, group: GroupProgress, place: Place, owner: ConsumerNode
    ) -> str | None:
        """None if it is simply working through other records, or through one slow record."""
        assert owner.state
        name, state = place.ledger.name, owner.state
        partition = self._image.metadata.partitions.get(name)
        if owner.frozen:
            return f"{owner.name}, which owned {{}}, was frozen"
        if state.committing and owner.info.role == "processor":
            return self._without_coordinator(owner, "its commits waited for") or (
                f"{owner.name} was waiting for its output to be written and committed"
            )
        if state.committing:
            return self._without_coordinator(owner, "its commits waited for") or (
                f"the commits of {owner.name} were not being answered"
            )
        if partition and state.positions[name].epoch > partition.leader_epoch:
            return (
                f"the place of {owner.name} in {{}} has a leader epoch from a deleted topic of"
                " that name, so it takes all metadata of the new one for stale"
            )
        if owner.info.role == "processor" and owner.name in group.repeating:
            return f"{owner.name} kept going back to its last commit, as it could not make another"
        if not state.polling and (owner.name in group.repeating or not state.in_group):
            return self._overran(owner) or f"{owner.name} was processing old records again"
        if state.polling and (follower := state.positions[name].follower) is not None:
            return self._at_follower(owner, follower, partition.isr if partition else ())
        if blocker := self._writability.unreadable(name, owner.name):
            return blocker
        if not state.polling:
            return None
        if not state.in_group:
            return self._no_owner(group, name, [owner])
        if state.positions[name].offset < 0 and (
            why := self._without_coordinator(owner, "it waited for")
        ):
            return why
        if state.positions[name].offset < 0 and owner.info.role == "processor":
            return f"{owner.name} was waiting for the offset that its group has committed in {{}}"
        if state.positions[name].offset < 0 and owner.setup.profile == "librdkafka":
            return (
                f"{owner.name} had no offset to start from in {{}}, and librdkafka does not ask"
                " again for a committed one after most errors"
            )
        return f"{owner.name} was polling, and its fetches from {{}} brought nothing"

    def _at_follower(self, owner: ConsumerNode, follower: int, isr: tuple[int, ...]) -> str:
        where = f"{owner.name} read {{}} from {broker_name(follower)}, the follower in its rack"
        if self._obstacles.cut(owner.name, broker_name(follower)):
            return f"{where}, which it could not reach"
        if follower in isr:
            return f"{where}, which gave it nothing"
        return (
            f"{where}, which had fallen out of the ISR; a consumer goes back to the leader only"
            " after an error, or after metadata.max.age.ms"
        )

    def _no_owner(self, group: GroupProgress, name: str, members: list[ConsumerNode]) -> str:
        running = [node for node in members if node.up and not node.frozen]
        for node in running:
            if why := self._without_coordinator(node, "it waited for"):
                return f"nobody owned {{}}; {why}"
        for node in running:
            producing = self._cluster.producers.get(node.name)
            if producing and producing.state and producing.state.awaiting_coordinator is not None:
                return (
                    f"nobody owned {{}}; {node.name} was waiting for its transaction's coordinator"
                )
        for node in running:
            if node.name in group.repeating and (why := self._overran(node)):
                return why
        coordinated = self._groups.get(group.name)
        if coordinated and coordinated.state.endswith("Rebalance"):
            return "nobody owned {}, because the group was waiting for a rebalance to end"
        if down := [node.name for node in members if not node.up]:
            return f"no running consumer owned {{}}, with {listing(down)} down"
        if coordinated and coordinated.state == "Reconciling":
            return "nobody read {}, because the member that had it had yet to give it up"
        for node in running:
            static = "group.instance.id" in node.setup.config
            if static and self._evidence.latest(node.name, NodeDown):
                return (
                    f"no member of the group had been assigned {{}}; {node.name} had come back as a"
                    " static member, which starts no rebalance even if its topic has grown"
                )
        return "no member of the group had been assigned {}"

    @cached_property
    def _groups(self) -> dict[str, GroupSnapshot]:
        return self._cluster.groups(self._image.metadata)

    def _without_coordinator(self, node: ConsumerNode, waiting: str) -> str | None:
        problem, brokers = self._obstacles.no_controller, self._cluster.brokers.values()
        if self._cluster.coordinator == "brokers":
            problem = self._offsets_topic_problem(node)
        reachable = (b.up and not self._obstacles.cut(node.name, b.name) for b in brokers)
        if not problem and not any(reachable):
            problem = "it could reach no broker"
        if not problem:
            return None
        return f"{node.name} stood still: {waiting} the group's coordinator, while {problem}"

    def _offsets_topic_problem(self, node: ConsumerNode) -> str:
        name = self._image.metadata.offsets_partition_of(node.setup.group)
        if not name:
            refusal = self._evidence.latest(f"topic:{OFFSETS_TOPIC}", InternalTopicRefused)
            why = self._obstacles.no_controller
            if not why and refusal and isinstance(refusal.event, InternalTopicRefused):
                why = refusal.event.reason
            return f"{OFFSETS_TOPIC} could not be created{': ' if why else ''}{why}"
        return self._writability.uncoordinated(name, node.name).replace("{}", name)

    def _overran(self, node: ConsumerNode) -> str | None:
        overrun = self._evidence.latest(node.name, PollTimeout)
        if overrun is None or not isinstance(overrun.event, PollTimeout):
            return None
        return (
            f"{node.name} took longer than max.poll.interval.ms"
            f" ({overrun.event.max_poll_interval_ms}) over one poll's records, so it left the"
            " group without a commit and was given the same records again"
        )


def owners_among(members: Iterable[ConsumerNode]) -> dict[str, ConsumerNode]:
    """One that the group has gone on without may still think that it owns a partition."""
    owners: dict[str, ConsumerNode] = {}
    for node in members:
        for name in node.state.positions if node.up and node.state else ():
            if name not in owners or (node.state and node.state.in_group and not node.frozen):
                owners[name] = node
    return owners
