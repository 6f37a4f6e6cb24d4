from kafkasim_actors.controller.election import Election, change_partition, without
from kafkasim_protocol.metadata.records import PartitionRecord
from kafkasim_protocol.names import NO_LEADER

HEALTHY = PartitionRecord("t/0", 1, replicas=(1, 2, 3), isr=(1, 2, 3), leader=1)


def change(old, up, election=Election.ONLINE, crashed=NO_LEADER, min_isr=2, **target):
    new = change_partition(old, old._replace(**target), up.__contains__, min_isr, election, crashed)
    return new or old


def fence(state, *brokers):
    for broker in brokers:
        isr = without(state.isr, broker)
        state = change(state, up=isr, isr=isr)
    return state


def test_the_successor_is_first_in_the_assignment_not_in_the_isr():
    state = fence(HEALTHY._replace(replicas=(1, 3, 2)), 1)
    assert (state.leader, state.leader_epoch, state.partition_epoch) == (3, 1, 1)


def test_an_isr_change_leaves_the_leader_epoch():
    state = fence(HEALTHY, 3)
    assert (state.leader, state.leader_epoch, state.partition_epoch, state.elr) == (1, 0, 1, ())


def test_those_who_leave_under_the_minimum_become_eligible():
    state = fence(HEALTHY, 3, 2, 1)
    assert (state.leader, state.isr, state.elr, state.leader_epoch) == (NO_LEADER, (), (1, 2), 1)
    assert change(state, up={3}) == state
    state = change(state, up={2, 3})
    assert (state.leader, state.isr, state.elr, state.unclean) == (2, (2,), (1,), False)
    assert change(state, up={2, 3}, isr=(2, 3)).elr == ()


def test_after_both_crashed_the_last_leader_leads_but_only_once_both_are_back():
    state = change(fence(HEALTHY, 3, 2, 1), up=set(), crashed=1)
    assert state.elr == (2,)
    assert change(state, up={1, 3}).leader == NO_LEADER
    state = change(state, up={1, 3}, crashed=2)
    assert (state.leader, state.isr, state.elr, state.unclean) == (1, (1,), (), True)


def test_an_unclean_election_takes_the_first_live_replica_and_clears_the_elr():
    state = change(fence(HEALTHY, 3, 2, 1), up={3}, election=Election.UNCLEAN)
    assert (state.leader, state.isr, state.elr, state.unclean) == (3, (3,), (), True)


def test_an_unclean_election_still_prefers_a_safe_replica():
    offline = fence(HEALTHY._replace(replicas=(3, 2, 1)), 3, 2, 1)
    state = change(offline, up={2, 3}, election=Election.UNCLEAN)
    assert (state.leader, state.unclean) == (2, False)


def test_a_leader_stays_until_a_preferred_election_finds_the_first_replica_in_sync():
    state = fence(HEALTHY, 1)
    assert change(state, up={1, 2, 3}, election=Election.PREFERRED).leader == 2
    state = change(state, up={1, 2, 3}, isr=(2, 3, 1))
    assert state.leader == 2
    assert change(state, up={1, 2, 3}, election=Election.PREFERRED).leader == 1


def test_a_reassignment_ends_when_all_its_targets_are_in_sync():
    up = {1, 2, 3, 4, 5}
    state = change(HEALTHY, up, replicas=(5, 4, 3, 1, 2), adding=(4, 5), removing=(1, 2))
    state = change(state, up, isr=(1, 2, 3, 4))
    assert (state.leader, state.replicas, state.leader_epoch) == (1, (5, 4, 3, 1, 2), 0)
    state = change(state, up, isr=(1, 2, 3, 4, 5))
    assert (state.leader, state.replicas, state.isr) == (5, (5, 4, 3), (3, 4, 5))
    assert (state.adding, state.removing, state.leader_epoch) == ((), (), 1)


def test_removing_a_replica_bumps_the_leader_epoch_and_reordering_does_not():
    removed = change(HEALTHY, {1, 2, 3}, removing=(3,))
    assert (removed.leader, removed.replicas, removed.leader_epoch) == (1, (1, 2), 1)
    reordered = change(HEALTHY, {1, 2, 3}, replicas=(3, 2, 1))
    assert (reordered.leader, reordered.leader_epoch) == (1, 0)
