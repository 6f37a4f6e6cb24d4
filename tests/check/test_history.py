from kafkasim.check.cluster import Leader, Partition
from tests.actors.batches import new_log, write


def test_a_follower_may_differ_only_in_what_its_leader_has_deleted():
    leader, follower, partition = new_log(), new_log(), Partition("t/0")
    for _ in range(3):
        write(leader, epoch=1)
        write(follower, epoch=0)
    leader.set_high_watermark(3)
    partition.leader = Leader(1, leader, 1, 3, appended_at=0, all_caught_up_at=0)
    partition.history.follow(leader, 0)
    assert partition.history.first_difference(follower, 0, 3) == 0

    leader.raise_start_offset(2)
    partition.forget_deleted()
    assert partition.history.first_difference(follower, 0, 3) == 2
