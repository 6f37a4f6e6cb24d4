from kafkasim_actors.runtime.disk import Folder
from kafkasim_actors.storage.epoch_cache import UNDEFINED, LeaderEpochCache


def cache_of(*entries):
    cache = LeaderEpochCache(Folder())
    for entry in entries:
        cache.assign(*entry)
    return cache


def test_an_epoch_ends_where_the_next_higher_one_starts():
    cache = cache_of((2, 10), (4, 20), (7, 30))
    ends = {epoch: cache.end_offset_for(epoch, 35) for epoch in (1, 2, 3, 4, 7, 8)}
    assert ends == {1: (1, 10), 2: (2, 20), 3: (2, 20), 4: (4, 30), 7: (7, 35), 8: UNDEFINED}


def test_an_empty_cache_knows_no_epoch():
    assert cache_of().end_offset_for(-1, 0) == cache_of().end_offset_for(0, 0) == UNDEFINED
    assert cache_of((0, 0)).end_offset_for(-1, 5) == UNDEFINED


def test_a_new_entry_evicts_those_with_as_high_an_epoch_or_offset():
    assert cache_of((1, 0), (2, 10), (3, 10)).entries == ((1, 0), (3, 10))
    assert cache_of((1, 0), (5, 10), (3, 20)).entries == ((1, 0), (3, 20))
    assert cache_of((1, 0), (1, 10)).entries == ((1, 0),)


def test_it_is_cut_from_either_end():
    cache = cache_of((1, 0), (2, 10), (3, 20), (4, 30))
    cache.truncate_from_end(30)
    cache.truncate_from_start(15)
    assert (cache.entries, cache.latest) == (((2, 15), (3, 20)), 3)
