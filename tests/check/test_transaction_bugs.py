"""Bugs in transactions, each of which the checker must notice."""

from kafkasim_actors.broker.apis import fetch
from kafkasim_actors.clients.consumer import fetcher
from kafkasim_actors.coordinator.transaction.shard import TransactionShard
from kafkasim_actors.storage.producer_state import ProducerState
from tests.check.planting import assert_caught, fault

READER = {"isolation.level": "read_committed", "auto.offset.reset": "earliest"}
WRITER = {"topics": ["t"], "rate": 5, "keys": 4, "transaction_records": 4, "aborts": 0.5}


def story(*timeline, **producers):
    return {
        "duration": 8,
        "cluster": {"brokers": 1, "config": {"group.initial.rebalance.delay.ms": 0}},
        "topics": {"t": {"partitions": 2}},
        "producers": {
            name: WRITER | {"config": {"transactional.id": "pay"}} | fields
            for name, fields in {"pay": {}, **producers}.items()
        },
        "consumers": {"reader": {"topics": ["t"], "config": READER}},
        "timeline": list(timeline),
    }


def sending_markers_for(changed):
    class Shard(TransactionShard):
        def _send_markers(self, transaction):
            stored, transaction.record = transaction.record, changed(transaction.record)
            super()._send_markers(transaction)
            transaction.record = stored

    return {TransactionShard: Shard}


def test_a_partition_that_gets_no_marker():
    bug = sending_markers_for(lambda record: record._replace(partitions=record.partitions[:1]))
    assert_caught(bug, "transactions_are_atomic", story())


def test_an_abort_that_is_marked_as_a_commit():
    class Committing:
        def __init__(self, node):
            self._node = node

        def __getattr__(self, name):
            return getattr(self._node, name)

        def deliver(self, delivery):
            delivery.marker = delivery.marker._replace(commit=True)
            self._node.deliver(delivery)

    def shard(runtime, node, epoch):
        return TransactionShard(runtime, Committing(node), epoch)

    assert_caught({TransactionShard: shard}, "transactions_are_atomic", story())


def test_a_broker_that_serves_open_records():
    assert_caught({fetch.stable_end: lambda log: log.high_watermark}, "read_committed", story())


def test_a_broker_that_names_no_aborted_transaction():
    assert_caught({fetch.aborted_among: lambda *_: ()}, "read_committed", story())


def test_a_consumer_that_keeps_aborted_records():
    def visible(batches, aborted):
        return (batch for batch in batches if not batch.is_marker)

    assert_caught({fetcher.visible: visible}, "read_committed", story())


def test_a_leader_that_takes_a_zombies_write():
    class Trusting(ProducerState):
        def check_sequence(self, batch):
            return 0

        def check_verified(self, producer_id, epoch, guard):
            return 0

        def is_ongoing(self, producer_id, epoch):
            return producer_id in self._open or epoch < super().epoch_of(producer_id)

        def epoch_of(self, producer_id):
            return -1

    zombie = story(fault(1.1, "freeze", "pay", 4), rival={"start": 2})
    assert_caught({ProducerState: Trusting}, "fenced_producers_cannot_write", zombie)
