import pytest

from kafkasim_actors.broker.apis.fetch import check_position
from kafkasim_actors.broker.apis.list_offsets import list_offset
from kafkasim_actors.broker.apis.produce import check_batch
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.broker.replication.replica_fetcher import truncation_offset
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.list_offsets import EARLIEST, LATEST
from kafkasim_protocol.metadata.records import BrokerRecord, PartitionRecord
from tests.actors.batches import batch_of, new_log, write

LAG_TIME = 30
BROKER_EPOCH = 7


def lead(isr=(1, 2, 3), inherited=0, fenced=(), **config):
    """Broker 1 takes over, at time 0, a partition on brokers 1, 2 and 3."""
    log = new_log(**config)
    for _ in range(inherited):
        write(log)
    brokers = {b: BrokerRecord(b, BROKER_EPOCH, 0, None, b in fenced) for b in (1, 2, 3)}
    state = PartitionRecord("t/0", 1, (1, 2, 3), isr, 1, leader_epoch=1)
    return Leadership(state, log, LAG_TIME, brokers.get, 0)


def append(leadership, count):
    for _ in range(count):
        write(leadership.log, epoch=1)


def fetch(leadership, broker, offset, now=0, broker_epoch=BROKER_EPOCH):
    follower = leadership.followers[broker]
    follower.broker_epoch = broker_epoch
    leadership.on_fetch(follower, offset, now)
    leadership.maybe_increment_high_watermark(now)
    return leadership.log.high_watermark


def test_the_high_watermark_waits_for_the_whole_isr_and_never_falls():
    leadership = lead(min_insync_replicas=2)
    append(leadership, 5)
    assert fetch(leadership, 2, 5) == 0
    assert fetch(leadership, 3, 3) == 3
    assert fetch(leadership, 3, 1) == 3


def test_it_stands_still_under_the_minimum_isr():
    leadership = lead(isr=(1, 2), min_insync_replicas=3)
    append(leadership, 5)
    assert fetch(leadership, 2, 5) == 0


def test_a_minimum_above_the_replica_count_means_all_replicas():
    leadership = lead(min_insync_replicas=9)
    append(leadership, 1)
    assert (fetch(leadership, 2, 1), fetch(leadership, 3, 1)) == (0, 1)


def test_a_follower_is_dropped_by_time_and_counts_until_the_controller_agrees():
    leadership = lead()
    append(leadership, 5)
    fetch(leadership, 2, 5)
    assert leadership.maybe_shrink_isr(LAG_TIME) is None
    assert leadership.maybe_shrink_isr(LAG_TIME + 1).isr == (1, 2)
    assert leadership.maybe_shrink_isr(LAG_TIME + 2) is None  # One proposal at a time.
    assert fetch(leadership, 2, 5, now=40) == 0
    leadership.update(leadership.state._replace(isr=(1, 2)), 40)
    assert fetch(leadership, 2, 5, now=40) == 5


def test_a_follower_that_is_always_one_fetch_behind_stays_in_sync():
    leadership = lead(isr=(1, 2))
    for now in range(10, 101, 10):
        reached = leadership.log.end_offset
        append(leadership, 3)
        fetch(leadership, 2, reached, now)
    assert leadership.followers[2].caught_up_at == 90
    assert leadership.maybe_shrink_isr(100) is None


def test_a_silent_follower_of_an_idle_partition_stays_in_sync():
    leadership = lead(isr=(1, 2))
    fetch(leadership, 2, 0)
    assert leadership.maybe_shrink_isr(1000) is None


def test_a_newcomer_holds_the_high_watermark_from_the_proposal_on():
    leadership = lead(isr=(1,))
    fetch(leadership, 2, 0)
    assert leadership.maybe_expand_isr(leadership.followers[2]).isr == (1, 2)
    append(leadership, 2)
    assert not leadership.maybe_increment_high_watermark(1000)
    assert fetch(leadership, 2, 1, now=1000) == 1


def test_a_newcomer_must_reach_the_start_of_the_leaders_epoch():
    leadership = lead(isr=(1, 2), inherited=5)
    assert fetch(leadership, 3, 4) == 0
    assert leadership.maybe_expand_isr(leadership.followers[3]) is None
    fetch(leadership, 3, 5)
    assert leadership.maybe_expand_isr(leadership.followers[3]).isr == (1, 2, 3)


@pytest.mark.parametrize(("fenced", "epoch"), [((2,), BROKER_EPOCH), ((), BROKER_EPOCH - 1)])
def test_a_fenced_broker_or_an_old_process_cannot_join(fenced, epoch):
    leadership = lead(isr=(1,), fenced=fenced)
    fetch(leadership, 2, 0, broker_epoch=epoch)
    assert leadership.maybe_expand_isr(leadership.followers[2]) is None


def test_a_new_leader_gives_no_latest_offset_until_it_has_committed_what_it_inherited():
    leadership = lead(isr=(1, 2), inherited=5)
    assert list_offset(leadership, LATEST).error == Error.OFFSET_NOT_AVAILABLE
    assert list_offset(leadership, EARLIEST).offset == 0
    append(leadership, 2)
    fetch(leadership, 2, 5)
    assert list_offset(leadership, LATEST).offset == 5


@pytest.mark.parametrize(
    ("config", "acks", "error"),
    [
        ({"min_insync_replicas": 2}, -1, Error.NOT_ENOUGH_REPLICAS),
        ({"min_insync_replicas": 2}, 1, 0),
        ({"max_message_bytes": 169}, 1, Error.MESSAGE_TOO_LARGE),
        ({"max_message_bytes": 170}, 1, 0),
        ({"segment_bytes": 169}, 1, Error.RECORD_LIST_TOO_LARGE),
        ({"cleanup_policy": ("compact", "delete")}, 1, Error.INVALID_RECORD),
        ({"message_timestamp_after_max_ms": 999}, 1, Error.INVALID_TIMESTAMP),
    ],
)
def test_what_keeps_a_batch_out(config, acks, error):
    batch = batch_of([(0, 1, 1000, None, 100)])
    assert check_batch(lead(isr=(1,), **config), batch, acks, 0) == error


def log_of(epochs):
    log = new_log()
    for epoch in epochs:
        write(log, epoch=int(epoch))
    return log


@pytest.mark.parametrize(
    ("leader", "follower", "cuts"),
    [
        ("0011", "00", []),
        ("0011", "0000", [2]),
        ("0002", "0011", [2]),  # KIP-279: the follower's own end of epoch 0 is the lower.
        ("01133", "0022", [2, 1]),
    ],
)
def test_a_follower_cuts_back_to_where_the_logs_agree(leader, follower, cuts):
    """Each digit is a record, and the epoch it was written in."""
    leader, follower, made = log_of(leader), log_of(follower), []
    while reply := check_position(leader, follower.end_offset, follower.epochs.latest):
        follower.truncate_to(truncation_offset(follower, reply.diverging_epoch, reply.end_offset))
        made.append(follower.end_offset)
        assert len(made) < 5
    assert made == cuts


def test_only_offsets_outside_the_log_are_out_of_range():
    log = log_of("0000")
    log.set_high_watermark(2)
    log.raise_start_offset(1)
    errors = [(reply := check_position(log, offset, -1)) and reply.error for offset in range(6)]
    assert errors == [Error.OFFSET_OUT_OF_RANGE, None, None, None, None, Error.OFFSET_OUT_OF_RANGE]
