"""Remedies in producers' settings."""

from kafkasim.lab.draft import Draft, Settings
from kafkasim.lab.remedies.case import Case, is_librdkafka, producers_of, remedy
from kafkasim.spec.actions.faults import SlowDisk
from kafkasim_protocol.messages.produce import ACKS_ALL
from kafkasim_protocol.settings.values import INT_MAX

_BATCH_OVERHEAD = 200  # Bytes, with room for a key.
_MIB = 1 << 20


@remedy("wait for every in-sync replica")
def acks_all(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        producer.put("acks", "all")


@remedy("wait only for the leader", "A record that has been acknowledged can then be lost.")
def acks_from_leader(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        if ACKS_ALL in producer.values("acks"):
            producer.put("acks", 1)


@remedy("make the producer idempotent, which takes acks=all and retries")
def idempotence(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        producer.put("acks", "all")
        if 0 in producer.values("retries"):
            producer.put("retries", INT_MAX)
        if producer.given("max.in.flight.requests.per.connection"):
            producer.at_most("max.in.flight.requests.per.connection", 5)
        # In the Java client it is on by default, once the other settings allow it.
        if False in producer.given("enable.idempotence") or is_librdkafka(producer):
            producer.put("enable.idempotence", True)


@remedy(
    "spread the records evenly over the partitions, whatever their keys",
    "The records of one key are then no longer read in order.",
)
def round_robin(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        if not is_librdkafka(producer):
            producer.put("partitioner.class", "RoundRobinPartitioner")


@remedy("send one request at a time")
def one_in_flight(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        producer.put("max.in.flight.requests.per.connection", 1)


@remedy("retry until the delivery timeout")
def unlimited_retries(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        producer.put("retries", INT_MAX)


@remedy("let the producer wait out the outage")
def longer_delivery(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        if min(producer.values("delivery.timeout.ms")) < case.duration_ms:
            producer.at_least("delivery.timeout.ms", case.outlasting())


@remedy("let the producer wait longer for an answer")
def longer_requests(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case):
        if min(producer.values("request.timeout.ms")) < case.duration_ms:
            producer.at_least("request.timeout.ms", case.outlasting())
            least = sum(max(producer.values(name)) for name in ("request.timeout.ms", "linger.ms"))
            producer.at_least("delivery.timeout.ms", case.outlasting(least))


@remedy("have the producer give up sooner on a broker that is silent")
def shorter_requests(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case) if case.faults else ():
        producer.at_most("request.timeout.ms", 5000)


@remedy("let a send block for longer", "The application's thread waits meanwhile.")
def longer_blocking(draft: Draft, case: Case) -> None:
    if not case.errors.isdisjoint(("BUFFER_EXHAUSTED", "METADATA_TIMEOUT")):
        for producer in producers_of(draft, case):
            producer.at_least("max.block.ms", case.outlasting())


@remedy("give the producer a larger buffer")
def larger_buffer(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items() if "BUFFER_EXHAUSTED" in case.errors else ():
        accounts = case.base.report["producers"]
        sent = max(accounts.get(name, {}).get("sent", 0) for name in spec.names(case.name(path)))
        producer = draft.client(path)
        everything = sent * (spec.record_size + _BATCH_OVERHEAD)
        least = max(32 * _MIB, 2 * min(producer.values("buffer.memory")), everything)
        producer.at_least("buffer.memory", _whole_mib(least))


@remedy("give the producer a longer queue")
def longer_queue(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items() if "QUEUE_FULL" in case.errors else ():
        accounts = case.base.report["producers"]
        sent = max(accounts.get(name, {}).get("sent", 0) for name in spec.names(case.name(path)))
        if is_librdkafka(producer := draft.client(path)):
            if 0 not in producer.values("queue.buffering.max.messages"):  # Which is no limit.
                producer.at_least("queue.buffering.max.messages", 10 ** len(str(sent)))
            producer.at_least("buffer.memory", _whole_mib(sent * spec.record_size))


@remedy("keep each batch within what the topic takes")
def smaller_batches(draft: Draft, case: Case) -> None:
    """Only the Java client splits a batch that has been refused."""
    for path, spec in case.producers.items() if "MESSAGE_TOO_LARGE" in case.errors else ():
        if is_librdkafka(producer := draft.client(path)):
            limits = (draft.topic(name).values("max.message.bytes") for name in spec.topics)
            producer.at_most("batch.size", min(map(min, limits)))


@remedy("send fewer and larger batches")
def larger_batches(draft: Draft, case: Case) -> None:
    if not case.errors.isdisjoint(("BUFFER_EXHAUSTED", "DELIVERY_TIMEOUT", "REQUEST_TIMED_OUT")):
        for producer in producers_of(draft, case):
            producer.at_least("batch.size", 256 * 1024)
            _linger(producer, 100)


@remedy("gather records for longer than the disk takes over a write")
def longer_linger(draft: Draft, case: Case) -> None:
    if delay := case.delay_ms(SlowDisk):
        for producer in producers_of(draft, case):
            _linger(producer, delay * 3 // 2)  # With room for a queue to drain.


def _linger(producer: Settings, ms: int) -> None:
    producer.at_least("linger.ms", ms)
    least = sum(max(producer.values(name)) for name in ("request.timeout.ms", "linger.ms"))
    producer.at_least("delivery.timeout.ms", least)


@remedy("send each record at once")
def no_linger(draft: Draft, case: Case) -> None:
    for producer in producers_of(draft, case) if case.struck("producer", "processor") else ():
        producer.put("linger.ms", 0)


@remedy("let the producer send records of this size")
def larger_requests(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items():
        producer, size = draft.client(path), spec.record_size + _BATCH_OVERHEAD
        for limit in ("max.request.size", "buffer.memory"):
            if min(producer.values(limit)) < size:
                producer.at_least(
                    limit, _whole_mib(size if limit == "max.request.size" else 32 * size)
                )


@remedy("let the topic take batches of this size")
def larger_messages(draft: Draft, case: Case) -> None:
    for path, spec in case.producers.items():
        size = max(spec.record_size + _BATCH_OVERHEAD, *draft.client(path).values("batch.size"))
        for name in sorted(set(spec.topics).intersection(case.topics)):
            if min((topic := draft.topic(name)).values("max.message.bytes")) < size:
                topic.at_least("max.message.bytes", _whole_mib(size))
            if min(topic.values("segment.bytes")) < size:
                topic.at_least("segment.bytes", _whole_mib(size))


@remedy("have clients refresh their metadata sooner")
def fresher_metadata(draft: Draft, case: Case) -> None:
    for path in case.consumers if case.reading else case.producers:
        draft.client(path).at_most("metadata.max.age.ms", 5000)


def _whole_mib(size: int) -> int:
    return -(-size // _MIB) * _MIB
