"""A librdkafka client's settings, after the checks and adjustments of rd_kafka_conf_finalize.

What means the same as in the Java client is held in that setting's field, so that the code which
the two share, and whatever judges a client, reads one kind of config.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar

from kafkasim_protocol.settings.consumer import UNSUPPORTED, ConsumerConfig
from kafkasim_protocol.settings.librdkafka.values import Properties
from kafkasim_protocol.settings.producer import MAX_IDEMPOTENT_IN_FLIGHT, ProducerConfig
from kafkasim_protocol.settings.values import INT_MAX, attribute

_FOR_EVER_MS = 100 * 365 * 86_400_000


@dataclass(frozen=True)
class LibrdkafkaProducerConfig(ProducerConfig):
    """`request_timeout_ms` is how long the client waits, which here is `socket.timeout.ms`."""

    profile: ClassVar[str] = "librdkafka"
    heeds_throttle_times = False

    ack_timeout_ms: int = 0  # Its own request.timeout.ms, which only the broker keeps to.
    linger_us: int = 0
    batch_num_messages: int = 0
    queue_buffering_max_messages: int = 0
    partitioner: str = ""
    sticky_partitioning_linger_ms: int = 0
    topic_metadata_propagation_max_ms: int = 0
    creates_topics: bool = True


@dataclass(frozen=True)
class LibrdkafkaConsumerConfig(ConsumerConfig):
    profile: ClassVar[str] = "librdkafka"
    heeds_throttle_times = False

    enable_auto_offset_store: bool = True
    queued_min_messages: int = 0
    queued_max_messages_kbytes: int = 0
    fetch_queue_backoff_ms: int = 0
    fetch_error_backoff_ms: int = 0


def producer_config(values: Mapping[str, object]) -> LibrdkafkaProducerConfig:
    """Raises ConfigError."""
    given = Properties("producer", values)
    if given["transactional.id"]:
        _suit_transactions(given)
    if given["enable.idempotence"]:
        _suit_idempotence(given)
    given.adjust("sticky.partitioning.linger.ms", min(int(2 * given["linger.ms"]), 900_000))
    timeout = given["message.timeout.ms"] or _FOR_EVER_MS
    given.adjust("linger.ms", min(given["linger.ms"], timeout - 0.1))
    given.require(given["linger.ms"] < timeout, "linger.ms", "must be below message.timeout.ms")
    return LibrdkafkaProducerConfig(
        **_shared(given),
        **_alike(
            given,
            "acks retries enable.idempotence max.in.flight.requests.per.connection partitioner",
            "transactional.id transaction.timeout.ms batch.num.messages",
            "sticky.partitioning.linger.ms topic.metadata.propagation.max.ms",
        ),
        compression_type=given["compression.codec"],
        linger_ms=ceil(given["linger.ms"]),
        linger_us=int(given["linger.ms"] * 1000),
        batch_size=min(given["batch.size"], given["message.max.bytes"]),
        buffer_memory=given["queue.buffering.max.kbytes"] * 1024,
        queue_buffering_max_messages=given["queue.buffering.max.messages"] or INT_MAX,
        max_request_size=given["message.max.bytes"],
        delivery_timeout_ms=timeout,
        ack_timeout_ms=given["request.timeout.ms"],
        creates_topics=given["allow.auto.create.topics"],
    )


def _suit_transactions(given: Properties) -> None:
    timeout = given["transaction.timeout.ms"]
    given.adjust("enable.idempotence", True)
    given.adjust("socket.timeout.ms", max(timeout - 100, 900))
    given.adjust("message.timeout.ms", timeout)
    given.require(given["enable.idempotence"], "transactional.id", "needs enable.idempotence=true")
    for name, spare in (("socket.timeout.ms", 100), ("message.timeout.ms", 0)):
        cause = f"must be at most {timeout + spare} with a transaction.timeout.ms of {timeout}"
        given.require(given[name] <= timeout + spare, name, cause)


def _suit_idempotence(given: Properties) -> None:
    in_flight, most = "max.in.flight.requests.per.connection", MAX_IDEMPOTENT_IN_FLIGHT
    when = "when enable.idempotence is true"
    given.adjust(in_flight, most)
    given.require(given[in_flight] <= most, in_flight, f"must be at most {most} {when}")
    given.require(given["retries"], "retries", f"must be above 0 {when}")
    given.require(given["acks"] == -1, "acks", f"must be all {when}")


def consumer_config(values: Mapping[str, object]) -> LibrdkafkaConsumerConfig:
    """Raises ConfigError."""
    given = Properties("consumer", values)
    if given["group.protocol"] == "classic":
        session = given["session.timeout.ms"]
        cause = f"must be at least session.timeout.ms, which is {session}"
        given.require(given["max.poll.interval.ms"] >= session, "max.poll.interval.ms", cause)
    else:
        for name, instead in UNSUPPORTED["consumer"].items():
            cause = f"cannot be set with the consumer group protocol; use {instead}"
            given.require(not given.is_given(name), name, cause)
    least, queue = given["message.max.bytes"], given["queued.max.messages.kbytes"] * 1024
    given.adjust("fetch.max.bytes", max(min(given["fetch.max.bytes"], queue), least))
    cause = f"must be at least message.max.bytes, which is {least}"
    given.require(given["fetch.max.bytes"] >= least, "fetch.max.bytes", cause)
    return LibrdkafkaConsumerConfig(
        **_shared(given),
        **_alike(
            given,
            "session.timeout.ms heartbeat.interval.ms max.poll.interval.ms group.instance.id",
            "group.protocol group.remote.assignor partition.assignment.strategy client.rack",
            "fetch.min.bytes fetch.max.bytes max.partition.fetch.bytes isolation.level",
            "fetch.error.backoff.ms fetch.queue.backoff.ms queued.min.messages",
            "queued.max.messages.kbytes allow.auto.create.topics auto.offset.reset",
            "auto.commit.interval.ms enable.auto.commit enable.auto.offset.store",
        ),
        fetch_max_wait_ms=given["fetch.wait.max.ms"],
        max_poll_records=1,
        # rd_kafka_cgrp_defer_offset_commit: how long a commit waits for a coordinator.
        default_api_timeout_ms=given["session.timeout.ms"],
    )


def _shared(given: Properties) -> dict[str, Any]:
    first, most = given["reconnect.backoff.ms"], given["reconnect.backoff.max.ms"]
    cause = f"must be at least reconnect.backoff.ms, which is {first}"
    given.require(most >= first, "reconnect.backoff.max.ms", cause)
    refresh = given["topic.metadata.refresh.interval.ms"]
    return {
        **_alike(
            given,
            "retry.backoff.ms retry.backoff.max.ms reconnect.backoff.ms reconnect.backoff.max.ms",
            "socket.connection.setup.timeout.ms client.id",
        ),
        "socket_connection_setup_timeout_max_ms": given["socket.connection.setup.timeout.ms"],
        "connections_max_idle_ms": given["connections.max.idle.ms"] or -1,
        "request_timeout_ms": given["socket.timeout.ms"],
        "metadata_max_age_ms": refresh if refresh > 0 else _FOR_EVER_MS,
    }


def _alike(given: Properties, *lines: str) -> dict[str, Any]:
    """The properties whose field has their own name."""
    return {attribute(name): given[name] for line in lines for name in line.split()}
