"""The brokers' side of transactions, under each host and each protocol."""

import pytest

from kafkasim.errors import InputError
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.common import OffsetQuery
from kafkasim_protocol.messages.describe_producers import DescribeProducersRequest
from kafkasim_protocol.messages.init_producer_id import InitProducerIdRequest
from kafkasim_protocol.messages.join_group import GroupProtocol, JoinGroupRequest
from kafkasim_protocol.messages.list_offsets import LATEST, ListOffsetsRequest
from kafkasim_protocol.messages.list_transactions import ListTransactionsRequest
from kafkasim_protocol.messages.write_txn_markers import TxnMarker, WriteTxnMarkersRequest
from tests.world.by_hand import Cluster, Producer

CONFIG = {
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.num.partitions": 2,
    "group.initial.rebalance.delay.ms": 0,
}
HOSTS = ["controller", "brokers"]
on_each_host = pytest.mark.parametrize("host", HOSTS)
everywhere = pytest.mark.parametrize(
    ("host", "metadata"), [(host, kind) for host in HOSTS for kind in ("kraft", "zookeeper")]
)
in_each_protocol = pytest.mark.parametrize("kip_890", [True, False])


@pytest.fixture
def start():
    """Broker 1 leads t/0, and broker 4 has the only replica of u/0."""
    started = []

    def start(host, metadata="kraft", config=None):
        cluster = {"brokers": 4, "coordinator": host, "metadata": metadata}
        cluster["config"] = CONFIG | (config or {})
        topics = {"t": {"assignment": [[1, 2, 3]]}, "u": {"assignment": [[4]]}}
        started.append(Cluster({"cluster": cluster, "topics": topics}))
        return started[-1]

    yield start
    for cluster in started:
        assert cluster.engine.violations() == []
        cluster.engine.close()


@everywhere
def test_records_and_offsets_count_together_or_not_at_all(start, host, metadata):
    cluster = start(host, metadata)
    pay = Producer(cluster, kip_890=metadata == "kraft")
    assert (pay.send("a"), pay.send("x", "u/0"), pay.send_offset(7)) == (0, 0, 0)
    assert (cluster.read(), cluster.read("u/0")) == ([], [])
    assert (cluster.committed(), cluster.committed(stable=False)) == ("unstable", None)

    assert pay.end(commit=True) == 0
    assert (cluster.read(), cluster.read("u/0"), cluster.committed()) == (["a"], ["x"], 7)
    assert cluster.engine.report()["groups"]["g"]["committed"] == {"t/0": 7}

    assert (pay.send("b"), pay.send_offset(8), pay.end(commit=False)) == (0, 0, 0)
    assert (pay.send("c"), pay.end(commit=True)) == (0, 0)
    assert (cluster.read(), cluster.committed()) == (["a", "c"], 7)
    batches = cluster.fetch().partitions[0].batches
    assert [batch.is_marker for batch in batches] == [False, True] * 3
    assert cluster.describe().producer_epoch == (3 if pay.kip_890 else 0)


def test_an_open_transaction_holds_back_later_ones_until_it_times_out(start):
    cluster = start("controller")
    dead, other = Producer(cluster, timeout_ms=5000), Producer(cluster, "other")
    dead.send("never")
    other.send("late")
    other.end(commit=True)
    latest = ListOffsetsRequest((OffsetQuery("t/0", -1, LATEST),), read_committed=True)

    assert (cluster.read(), cluster.ask(1, latest).partitions[0].offset) == ([], 0)
    assert len(cluster.fetch(read_committed=False).partitions[0].batches) == 3
    cluster.wait(15)
    assert (cluster.read(), cluster.ask(1, latest).partitions[0].offset) == (["late"], 4)
    assert len(cluster.events("transaction_timed_out")) == 1
    assert dead.end(commit=True) == Error.INVALID_TXN_STATE


@on_each_host
@in_each_protocol
def test_a_new_producer_aborts_the_old_ones_transaction_and_fences_it(start, host, kip_890):
    cluster = start(host)
    zombie = Producer(cluster, kip_890=kip_890)
    zombie.send("old")
    successor = Producer(cluster, kip_890=kip_890)

    assert (successor.id, successor.epoch) == (zombie.id, 2)
    assert zombie.send("late", add=False) == Error.INVALID_PRODUCER_EPOCH
    assert zombie.send("late", "u/0", add=False) == Error.INVALID_PRODUCER_EPOCH
    assert zombie.send_offset(1) == Error.INVALID_PRODUCER_EPOCH
    assert zombie.end(commit=True) == Error.PRODUCER_FENCED
    assert (successor.send("new"), successor.end(commit=True)) == (0, 0)
    assert cluster.read() == ["new"]
    assert len(cluster.events("producer_fenced")) == 1


@everywhere
def test_the_next_coordinator_finishes_a_commit_and_keeps_pending_offsets(start, host, metadata):
    cluster = start(host, metadata)
    pay, other = (Producer(cluster, name, metadata == "kraft") for name in ("pay", "other"))
    assert (pay.send("a"), pay.send("x", "u/0"), other.send_offset(5)) == (0, 0, 0)
    cluster.apply(
        "fail_requests",
        target="brokers",
        api="WriteTxnMarkers",
        error="REQUEST_TIMED_OUT",
        duration="2s",
    )
    assert pay.end(commit=True) == 0
    assert (cluster.describe().state, cluster.read()) == ("PrepareCommit", [])

    targets = ["transaction-coordinator:pay"]
    targets += ["leader:__consumer_offsets/1"] if host == "brokers" else []  # Group g's.
    cluster.apply("crash", target=targets, duration="25s")
    cluster.wait(45)
    assert cluster.describe().state == "CompleteCommit"
    assert (cluster.read(), cluster.read("u/0"), cluster.committed()) == (["a"], ["x"], "unstable")
    assert (other.end(commit=True), cluster.committed()) == (0, 5)


def test_a_new_leader_knows_what_is_open_and_what_was_aborted(start):
    cluster = start("controller")
    pay = Producer(cluster)
    assert (pay.send("a"), pay.end(commit=False), pay.send("b")) == (0, 0, 0)
    cluster.apply("crash", target="leader:t/0")
    cluster.wait(12)

    assert cluster.read() == []
    assert (pay.send("c"), pay.end(commit=True)) == (0, 0)
    assert cluster.read() == ["b", "c"]


@on_each_host
def test_a_write_to_a_partition_that_was_not_added_is_refused(start, host):
    cluster = start(host)
    pay = Producer(cluster, kip_890=False)
    assert pay.send("a", add=False) == Error.TRANSACTION_ABORTABLE
    assert pay.add("t/0", "t/9") == Error.OPERATION_NOT_ATTEMPTED
    assert cluster.describe().state == "Empty"


def test_without_verification_a_transaction_hangs_until_an_operator_aborts_it(start):
    cluster = start("brokers", config={"transaction.partition.verification.enable": False})
    pay, other = Producer(cluster, kip_890=False, timeout_ms=1000), Producer(cluster, "other")
    assert (pay.send("a", add=False), other.send("b"), other.end(commit=True)) == (0, 0, 0)
    cluster.wait(15)
    producers = cluster.ask(1, DescribeProducersRequest("t/0")).producers

    assert cluster.read() == []
    assert {p.producer_id: p.current_txn_start_offset for p in producers} == {
        pay.id: 0,
        other.id: -1,
    }
    abort = TxnMarker(pay.id, pay.epoch, False, 0, ("t/0",))
    assert cluster.ask(1, WriteTxnMarkersRequest((abort,))).errors == ((0,),)
    assert cluster.read() == ["b"]


@on_each_host
def test_a_consumer_that_was_replaced_cannot_commit_through_its_producer(start, host):
    cluster = start(host)
    pay = Producer(cluster)
    assert pay.send_offset(1, "gone", 1) == Error.ILLEGAL_GENERATION
    join = JoinGroupRequest(
        group="g",
        member_id="",
        instance_id="static",
        client_id="hand",
        session_timeout_ms=10_000,
        rebalance_timeout_ms=10_000,
        protocol_type="test",
        protocols=(GroupProtocol("any", b""),),
    )
    joined = cluster.coordinated(join)

    assert pay.send_offset(1, "gone", joined.generation) == Error.UNKNOWN_MEMBER_ID
    assert pay.send_offset(1, joined.member_id, joined.generation - 1) == Error.ILLEGAL_GENERATION
    assert pay.send_offset(1, joined.member_id, joined.generation) == 0


@on_each_host
def test_an_idle_id_expires_and_one_with_an_open_transaction_stays(start, host):
    config = {
        "transactional.id.expiration.ms": 3000,
        "transaction.remove.expired.transaction.cleanup.interval.ms": 1000,
    }
    cluster = start(host, config=config)
    idle, busy = Producer(cluster), Producer(cluster, "busy")
    busy.send("a")
    cluster.wait(5)
    lists = [cluster.ask(broker, ListTransactionsRequest()) for broker in (1, 2, 3, 4)]

    assert [t for each in lists for t in each.transactions] == [("busy", busy.id, "Ongoing")]
    assert idle.send("b") == Error.INVALID_PRODUCER_ID_MAPPING
    assert Producer(cluster).id != idle.id


def test_too_few_replicas_in_sync_make_the_coordinator_unavailable(start):
    cluster = start("brokers", config={"transaction.state.log.min.isr": 3})
    with pytest.raises(InputError, match="there is no __transaction_state"):
        cluster.apply("crash", target="transaction-coordinator:pay")
    Producer(cluster)
    cluster.apply("stop", target="transaction-coordinator:pay")
    cluster.wait(8)

    request = InitProducerIdRequest("pay", 60_000)
    assert cluster.ask_coordinator(request).error == Error.COORDINATOR_NOT_AVAILABLE
    assert cluster.describe().producer_epoch == 0
    too_long = request._replace(transaction_timeout_ms=900_001)
    assert cluster.ask_coordinator(too_long).error == Error.INVALID_TRANSACTION_TIMEOUT


def test_partitions_of_the_transaction_log_that_hold_no_id_are_in_no_event(start):
    cluster = start("brokers", config={"transaction.state.log.num.partitions": 8})
    Producer(cluster)
    cluster.apply("stop", target="transaction-coordinator:pay")
    cluster.wait(2)

    partitions = cluster.engine.report()["partitions"]
    used = [name for name, state in partitions.items() if state["log_end_offset"]]
    told = {e["partition"] for e in cluster.events("isr_changed") if "__" in e["partition"]}
    assert [*told] == used


def test_the_transaction_logs_settings_are_warned_of_under_the_controller(start):
    warnings = start("controller").engine.report()["warnings"]
    assert any("transaction.state.log.num.partitions has no effect" in line for line in warnings)


def test_a_target_with_an_id_that_no_client_has_is_refused():
    pay = {"topics": ["t"], "instances": 2, "config": {"transactional.id": "pay"}}
    spec = {"brokers": 3, "coordinator": "brokers"}
    cluster = Cluster({"cluster": spec, "topics": {"t": {}}, "producers": {"pay": pay}})
    with pytest.raises(InputError, match=r"no client has the transactional.id pay.*pay-"):
        cluster.apply("crash", target="transaction-coordinator:pay")
    cluster.engine.close()
