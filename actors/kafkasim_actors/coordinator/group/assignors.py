"""The coordinator's own assignors, which work out a consumer group's target assignment."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kafkasim_protocol.messages.common import TopicIdPartition, TopicIdPartitions

_MAX_BALANCING_ROUNDS = 16


class Subscriber(NamedTuple):
    member_id: str
    instance_id: str | None
    topics: frozenset[int]  # Ids of topics that exist.
    target: TopicIdPartitions  # The last one.


Sizes = Mapping[int, int]  # Each subscribed topic's number of partitions.
Targets = dict[str, list[TopicIdPartition]]


def assign_ranges(sizes: Sizes, members: Sequence[Subscriber]) -> Targets:
    """RangeAssignor. Topics of one size are split alike, so that a member can join them by key."""
    ordered = sorted(members, key=lambda m: (m.instance_id is None, m.instance_id or m.member_id))
    targets: Targets = {member.member_id: [] for member in members}
    for topic, size in sizes.items():
        readers = [member.member_id for member in ordered if topic in member.topics]
        share, extra = divmod(size, len(readers))
        for place, member_id in enumerate(readers):
            start = place * share + min(place, extra)
            end = start + share + (place < extra)
            targets[member_id] += ((topic, number) for number in range(start, end))
    return targets


def assign_uniformly(sizes: Sizes, members: Sequence[Subscriber]) -> Targets:
    """UniformAssignor: even shares, with as few partitions moved as that allows."""
    targets = {m.member_id: [p for p in m.target if p[0] in m.topics] for m in members}
    taken = {partition for target in targets.values() for partition in target}
    free = [(t, n) for t, size in sizes.items() for n in range(size) if (t, n) not in taken]
    if len({member.topics for member in members}) == 1:
        _fill_quotas(targets, free, sum(sizes.values()))
        return targets
    readers = {topic: [m.member_id for m in members if topic in m.topics] for topic in sizes}
    # Topics that weigh most on each reader go first, so that the rest can even the load out.
    topics = sorted(sizes, key=lambda t: (-sizes[t] / len(readers[t]), len(readers[t]), t))
    for topic in topics:
        _give_to_least_loaded(targets, readers[topic], [p for p in free if p[0] == topic])
    for _ in range(_MAX_BALANCING_ROUNDS):
        if not sum(_balance(targets, readers[topic], topic) for topic in topics):
            break
    return targets


def _fill_quotas(targets: Targets, free: list[TopicIdPartition], total: int) -> None:
    """UniformHomogeneousAssignmentBuilder.

    Where the shares cannot be equal, the larger ones go first to members that have them already.
    """
    share, extras = divmod(total, len(targets))
    quotas = []
    for place, target in enumerate(targets.values()):
        extra = extras > 0 and (len(target) > share or len(targets) - place <= extras)
        extras -= extra
        quotas.append(share + extra)
        free += target[share + extra :]
        del target[share + extra :]
    left = iter(free)
    for target, quota in zip(targets.values(), quotas, strict=True):
        target += [next(left) for _ in range(quota - len(target))]


def _give_to_least_loaded(
    targets: Targets, readers: list[str], partitions: list[TopicIdPartition]
) -> None:
    loads = sorted((len(targets[reader]), place) for place, reader in enumerate(readers))
    for partition in partitions:
        load, place = loads[0]
        targets[readers[place]].append(partition)
        heapq.heapreplace(loads, (load + 1, place))


def _balance(targets: Targets, readers: list[str], topic: int) -> int:
    """UniformHeterogeneousAssignmentBuilder.balanceTopic. Returns how many partitions it moved."""
    held = {reader: sorted(p for p in targets[reader] if p[0] == topic) for reader in readers}
    moved = 0
    while givers := [reader for reader in readers if held[reader]]:
        giver = max(givers, key=lambda reader: len(targets[reader]))
        taker = min(readers, key=lambda reader: len(targets[reader]))
        if len(targets[giver]) - len(targets[taker]) <= 1:
            break
        partition = held[giver].pop()
        targets[giver].remove(partition)
        targets[taker].append(partition)
        moved += 1
    return moved


ASSIGNORS: dict[str, Callable[[Sizes, Sequence[Subscriber]], Targets]] = {
    "uniform": assign_uniformly,
    "range": assign_ranges,
}
