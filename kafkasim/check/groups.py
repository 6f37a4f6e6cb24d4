"""The guarantees of a consumer group's generations."""

from kafkasim.check.violations import Violate
from kafkasim_actors.events import PartitionsAssigned
from kafkasim_protocol.metadata.records import GroupRecord, OffsetCommitRecord


class GroupAudit:
    def __init__(self, violate: Violate) -> None:
        self._violate = violate
        self._stored_generations: dict[str, int] = {}
        # The newest generation that a member has begun, and each partition's owner in it.
        self._owners: dict[str, tuple[int, dict[str, str]]] = {}

    def assigned(self, event: PartitionsAssigned) -> None:
        generation, owners = self._owners.get(event.group, (0, {}))
        if event.generation > generation:
            generation, owners = self._owners[event.group] = (event.generation, {})
        for partition in event.partitions if event.generation == generation else ():
            if (owner := owners.setdefault(partition, event.member)) != event.member:
                detail = f"{owner} and {event.member} both own it in generation {generation}"
                self._violate("one_owner_per_generation", partition, detail)

    def stored(self, record: GroupRecord) -> None:
        self._stored_generations[record.group] = record.generation

    def removed(self, group: str) -> None:
        self._stored_generations.pop(group, None)
        self._owners.pop(group, None)

    def offsets_committed(self, record: OffsetCommitRecord) -> None:
        current = self._stored_generations.get(record.group, -1)
        if 0 <= record.generation < current:
            detail = f"generation {record.generation} committed during {current}"
            self._violate("commits_are_fenced", f"group {record.group}", detail)
