"""A small application on confluent-kafka. It knows nothing of kafkasim."""

import json
from collections import Counter

from confluent_kafka import Consumer, KafkaException, Producer

TOPIC = "payments"


class Till:
    """Takes payments. `pay` returns only when Kafka has acknowledged the payment."""

    def __init__(self, servers: str, acks: str = "all") -> None:
        self._producer = Producer(
            {
                "bootstrap.servers": servers,
                "client.id": "till",
                "acks": acks,
                "enable.idempotence": acks == "all",
            }
        )

    def pay(self, account: str, cents: int) -> None:
        outcome = []
        value = json.dumps({"cents": cents})
        self._producer.produce(TOPIC, value, account, on_delivery=lambda e, _: outcome.append(e))
        self._producer.flush()
        if outcome[0]:
            raise KafkaException(outcome[0])


def read_balances(servers: str) -> Counter[str]:
    """Add up the payments so far."""
    consumer = Consumer(
        {
            "bootstrap.servers": servers,
            "client.id": "books",
            "group.id": "books",
            "auto.offset.reset": "earliest",
            "enable.partition.eof": True,
        }
    )
    consumer.subscribe([TOPIC])
    balances: Counter[str] = Counter()
    finished: set[int] = set()
    while not finished or len(finished) < len(consumer.assignment()):
        message = consumer.poll(30)
        if message is None:
            raise TimeoutError(f"nothing came from {TOPIC}")
        if not message.error():
            balances[message.key().decode()] += json.loads(message.value())["cents"]
        elif message.error().name() == "_PARTITION_EOF":
            finished.add(message.partition())
    consumer.close()
    return balances
