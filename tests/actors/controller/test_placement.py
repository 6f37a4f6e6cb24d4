from collections import Counter
from random import Random

import pytest

from kafkasim_actors.controller.placement import place_replicas
from kafkasim_protocol.errors import ApiError
from kafkasim_protocol.metadata.records import BrokerRecord

SEEDS = range(10)


def brokers(racks, fenced=(), stopping=()):
    """Broker n is in the rack of the nth letter."""
    return [
        BrokerRecord(b, 0, 0, rack, b in fenced, b in stopping) for b, rack in enumerate(racks, 1)
    ]


def test_one_rack_gets_leaders_and_replicas_evenly():
    for seed in SEEDS:
        placed = place_replicas(brokers("aaaaa"), 10, 3, Random(seed))
        assert Counter(replicas[0] for replicas in placed) == dict.fromkeys(range(1, 6), 2)
        assert Counter(sum(placed, ())) == dict.fromkeys(range(1, 6), 6)


def test_each_rack_gets_one_replica_before_any_gets_two():
    racks = "aaaabc"
    for seed in SEEDS:
        for replicas in place_replicas(brokers(racks), 12, 4, Random(seed)):
            assert len(set(replicas)) == 4
            assert sorted(racks[broker - 1] for broker in replicas[:3]) == ["a", "b", "c"]


def test_with_fewer_replicas_than_racks_every_broker_gets_its_share():
    for seed in SEEDS:
        assert sorted(place_replicas(brokers("aabb"), 4, 1, Random(seed))) == [
            (1,),
            (2,),
            (3,),
            (4,),
        ]


def test_a_fenced_broker_is_a_last_resort_and_never_first():
    for seed in SEEDS:
        assert 3 not in sum(place_replicas(brokers("aaa", fenced={3}), 6, 2, Random(seed)), ())
        placed = place_replicas(brokers("abc", fenced={3}), 6, 3, Random(seed))
        assert {replicas[0] for replicas in placed} == {1, 2}
        assert {frozenset(replicas) for replicas in placed} == {frozenset({1, 2, 3})}


def test_a_broker_that_is_shutting_down_does_not_count():
    with pytest.raises(ApiError, match="3 replicas cannot fit on 2 brokers"):
        place_replicas(brokers("aaa", stopping={3}), 1, 3, Random(0))


def test_all_brokers_fenced_is_refused():
    with pytest.raises(ApiError, match="INVALID_REPLICATION_FACTOR: all brokers are fenced"):
        place_replicas(brokers("aa", fenced={1, 2}), 1, 1, Random(0))
