"""Copies `in` to `out` exactly once with confluent-kafka, until it is killed."""

import signal
import sys
import time

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition


def retrying(step, *arguments):
    while True:
        try:
            return step(*arguments)
        except KafkaException as error:
            if not error.args[0].retriable():
                raise


def send_offsets(producer, offsets, group):
    """librdkafka 2.16 can wait here for ever, if the group's coordinator has left the metadata.

    No timeout ends that wait (its issues 5511 and 5456), so the process dies, to be started again.
    """
    signal.alarm(15)
    try:
        retrying(producer.send_offsets_to_transaction, offsets, group)
    finally:
        signal.alarm(0)


def copy(consumer, producer):
    records = [record for record in consumer.consume(50, 0.1) if not record.error()]
    if not records:
        return
    producer.begin_transaction()
    for record in records:
        producer.produce("out", record.value(), record.key(), record.partition())
    ends = {record.partition(): record.offset() + 1 for record in records}
    offsets = [TopicPartition("in", number, end) for number, end in ends.items()]
    try:
        send_offsets(producer, offsets, consumer.consumer_group_metadata())
        producer.flush()
        time.sleep(0.2)  # So that a fault is likely to find the transaction open.
        retrying(producer.commit_transaction)
    except KafkaException as error:
        if not error.args[0].txn_requires_abort():
            raise
        retrying(producer.abort_transaction)
        for partition in consumer.committed(consumer.assignment()):
            partition.offset = partition.offset if partition.offset >= 0 else OFFSET_BEGINNING
            consumer.seek(partition)


if __name__ == "__main__":
    servers = {"bootstrap.servers": sys.argv[1], "reconnect.backoff.max.ms": 500}
    producer = Producer(servers | {"transactional.id": "app"})
    retrying(producer.init_transactions)
    group = {"group.id": "app", "group.instance.id": "only", "auto.offset.reset": "earliest"}
    consumer = Consumer(servers | group | {"enable.auto.commit": False})
    consumer.subscribe(["in"])
    while True:
        copy(consumer, producer)
