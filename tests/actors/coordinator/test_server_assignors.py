from random import Random

import pytest

from kafkasim_actors.coordinator.group.assignors import (
    ASSIGNORS,
    Subscriber,
    assign_ranges,
    assign_uniformly,
)


def member(name, topics=(0,), had=(), instance=None):
    return Subscriber(name, instance, frozenset(topics), tuple((0, number) for number in had))


def numbers(targets):
    return {name: sorted(number for _, number in target) for name, target in targets.items()}


def test_ranges_go_to_static_members_first_and_the_extra_partition_to_the_first():
    members = [member("a"), member("z", instance="2"), member("y", instance="1")]
    assert numbers(assign_ranges({0: 4}, members)) == {"y": [0, 1], "z": [2], "a": [3]}


def test_uniform_leaves_the_larger_share_with_the_member_that_has_it():
    members = [member("new"), member("a", had=[0, 1, 2]), member("b", had=[3])]
    assert numbers(assign_uniformly({0: 4}, members)) == {"new": [2], "a": [0, 1], "b": [3]}


def test_uniform_evens_out_members_with_different_topics():
    members = [member("both", (0, 1), had=range(4)), member("one")]
    targets = assign_uniformly({0: 4, 1: 4}, members)
    assert targets["both"] == [(1, number) for number in range(4)]


@pytest.mark.parametrize("assignor", ASSIGNORS)
def test_each_partition_goes_to_one_subscriber_and_a_settled_group_stays_put(assignor):
    random, assign = Random(1), ASSIGNORS[assignor]
    for _ in range(200):
        choices = random.choice([[(0, 1)], [(0,), (1,), (0, 1), (0, 1, 2), ()]])
        members = [member(str(n), random.choice(choices)) for n in range(random.randint(1, 6))]
        sizes = {topic: random.randint(1, 9) for m in members for topic in m.topics}
        targets = assign(sizes, members)
        given = sorted(partition for target in targets.values() for partition in target)
        assert given == [(t, n) for t in sorted(sizes) for n in range(sizes[t])]
        assert all(topic in m.topics for m in members for topic, _ in targets[m.member_id])
        again = assign(sizes, [m._replace(target=tuple(targets[m.member_id])) for m in members])
        assert again == targets
        if assignor == "uniform":
            for giver in members:
                held = {topic for topic, _ in targets[giver.member_id]}
                others = [len(targets[m.member_id]) for m in members if held & m.topics]
                assert len(targets[giver.member_id]) - min(others, default=0) <= 1
