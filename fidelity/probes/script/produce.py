"""Writing: acks, leaders, sizes, damaged batches and idempotence."""

from typing import Any

from fidelity.probes.script.shapes import TIMEOUT, batch, partition, topic
from fidelity.probes.session import Session
from fidelity.process import wait_for
from kafkasim_protocol.records.record_format import write_record

_GZIP, _ZSTD, _LOG_APPEND_TIME, _TRANSACTIONAL, _CONTROL = 1, 4, 8, 16, 32
_YEAR_2200 = 7_258_118_400_000
_MIB = 1 << 20


def run(session: Session) -> None:
    topics = [
        topic("solo", [1]),
        topic("scraps", [1]),
        topic("once", [1]),
        topic("empty", [1]),
        topic("compacted", [1], configs={"cleanup.policy": "compact"}),
        topic("small", [1], configs={"max.message.bytes": "100"}),
        topic("large", [1], configs={"max.message.bytes": "2000000", "segment.bytes": str(_MIB)}),
        topic("strict", [1], configs={"min.insync.replicas": "2"}),
    ]
    session.call("CreateTopics", topics=topics, timeout=TIMEOUT)
    session.settle()
    _routing(session)
    _by_id(session)
    _limits(session)
    _damage(session)
    _idempotence(session)
    _producer_ids(session)


def produce(
    session: Session, what: str, name: str, data: bytes, number: int = 0, **options: Any
) -> None:
    topics = [partition(name, number, records=data)]
    session.ask("Produce", what, topic_data=topics, **{"acks": -1, "timeout": TIMEOUT} | options)


def _routing(session: Session) -> None:
    produce(session, "acks=1", "orders", batch(5), acks=1, note="base_offset")
    produce(session, "acks=all", "orders", batch(5), note="base_offset")
    produce(session, "version 3", "solo", batch(), version=3)
    produce(session, "acks=2", "orders", batch(), acks=2)
    produce(session, "acks=2, to an unknown topic", "unknown", batch(), acks=2)
    produce(session, "to a follower", "orders", batch(), at=2)
    produce(session, "to a broker with no replica", "solo", batch(), at=2)
    produce(session, "acks=0, to a follower", "orders", batch(), at=2, acks=0)
    produce(session, "an unknown topic", "unknown", batch())
    produce(session, "an unknown partition", "orders", batch(), 9)
    produce(session, "partition -1", "orders", batch(), -1)
    produce(session, "an illegal name", "no good", batch())
    produce(session, "a minimum ISR above the replicas", "strict", batch())
    one, other = partition("solo", records=batch()), partition("unknown", records=batch())
    session.ask("Produce", "a topic and an unknown one", acks=1, topic_data=[one, other])
    session.ask("Produce", "no topics", acks=1, topic_data=[])


def _by_id(session: Session) -> None:
    def by_id(what: str, topic_id: bytes, number: int = 0, at: int = 1) -> None:
        topics = [partition("", number, records=batch()) | {"topic_id": topic_id}]
        options = {"acks": -1, "timeout": TIMEOUT, "note": "leader_id leader_epoch"}
        session.ask("Produce", f"by id, {what}", at=at, version=13, topic_data=topics, **options)

    scraps = session.topic_id("scraps")
    by_id("to the leader", scraps)
    by_id("to a broker with no replica", scraps, at=2)
    by_id("an unknown partition", scraps, 9)
    by_id("an unknown topic", b"?" * 16)


def _limits(session: Session) -> None:
    produce(session, "exactly max.message.bytes", "small", batch(value=b"v" * 29))
    produce(session, "over max.message.bytes", "small", batch(value=b"v" * 30))
    produce(session, "over segment.bytes", "large", batch(value=b"v" * _MIB))
    produce(session, "a key, when compacting", "compacted", batch())
    produce(session, "no key, when compacting", "compacted", batch(key=None))
    produce(session, "a timestamp far ahead", "scraps", batch(timestamp=_YEAR_2200))
    produce(session, "no key, far ahead", "compacted", batch(key=None, timestamp=_YEAR_2200))
    produce(session, "no timestamp", "scraps", batch(timestamp=-1))
    produce(session, "a negative timestamp", "scraps", batch(timestamp=-5))


def _damage(session: Session) -> None:
    def send(what: str, data: bytes, name: str = "scraps", **options: Any) -> None:
        produce(session, what, name, data, **options)

    sound, record = batch(), write_record(0, 0, b"key", b"value")
    bad_checksum = sound[:-2] + b"X\0"
    send("a bad checksum", bad_checksum)
    send("a bad checksum, to an unknown topic", bad_checksum, "unknown")
    send("a bad checksum, to a follower", bad_checksum, "orders", at=2)
    send("a bad checksum, with acks=0", bad_checksum, acks=0)
    send("no bytes", b"")
    send("half a header", sound[:30])
    send("a batch cut short", sound[:-3])
    send("a length of 5", sound[:8] + (5).to_bytes(4) + sound[12:])
    send("three bytes after the batch", sound + b"\0\0\0")
    send("two batches", sound + sound)
    send("two batches, to a follower", sound + sound, "orders", at=2)
    send("two batches, to an unknown topic", sound + sound, "unknown")
    send("a batch and half of another", sound + sound[:30])
    send("a bad checksum, over max.message.bytes", batch(value=b"v" * 30)[:-2] + b"X\0", "small")
    send("format version 1", batch(magic=1))
    send("format version 3", batch(magic=3))
    send("a base offset", batch(base_offset=7))
    send("no records", batch(0))
    send("fewer records than counted", batch(2, body=record))
    send("more records than counted", batch(1, body=record * 2))
    send("a last offset past the records", batch(span=5))
    send("a record cut short", batch(body=record[:-3]))
    send("a control batch", batch(attributes=_CONTROL))
    send("LogAppendTime", batch(attributes=_LOG_APPEND_TIME))
    send("an unknown codec", batch(attributes=7))
    send("gzip that is not", batch(attributes=_GZIP))
    send("zstd that is not", batch(attributes=_ZSTD))
    # A Zstandard frame of one raw block.
    frame = b"\x28\xb5\x2f\xfd\x20%c%c\0\0%b" % (len(record), len(record) << 3 | 1, record)
    send("zstd", batch(attributes=_ZSTD, body=frame))
    send("zstd, in version 6", batch(attributes=_ZSTD, body=frame), version=6)
    transactional = batch(attributes=_TRANSACTIONAL, producer=(8000, 0, 0))
    send("a transactional batch with no transactional id", transactional)
    send("a transactional id on a plain batch", sound, transactional_id="t")


def _idempotence(session: Session) -> None:
    def send(what: str, epoch: int, sequence: int, records: int = 1, producer: int = 9000) -> None:
        data = batch(records, producer=(producer, epoch, sequence))
        produce(session, what, "once", data, note="base_offset")

    send("a producer's first batch", 0, 0, 2)
    send("the next sequence number", 0, 2)
    send("a duplicate", 0, 0, 2)
    send("part of a duplicate", 0, 0, 1)
    send("a gap in the sequence", 0, 5)
    for sequence in range(3, 7):
        send(f"sequence number {sequence}, in order", 0, sequence)
    send("a duplicate five batches back", 0, 2)
    send("a duplicate six batches back", 0, 0, 2)
    send("a new epoch that does not start at 0", 1, 7)
    send("a new epoch", 1, 0)
    send("the old epoch", 0, 7)
    send("a duplicate from the old epoch", 0, 6)
    send("an unknown producer, in mid sequence", 0, 50, producer=9001)
    send("the last sequence number", 0, 2**31 - 1, producer=9002)
    send("the sequence wrapping round", 0, 0, producer=9002)
    send("a producer id with no sequence number", 0, -1, producer=9003)
    send("a producer id with no epoch", -1, 0, producer=9004)
    produce(session, "an empty log, in mid sequence", "empty", batch(producer=(9005, 0, 50)))


def _producer_ids(session: Session) -> None:
    def init(what: str, **options: Any) -> None:
        session.ask("InitProducerId", what, transaction_timeout=TIMEOUT, **options)

    wait_for(lambda: not session.call("InitProducerId")["error_code"], "a block of ids")
    init("a new producer", note="producer_epoch")
    init("a producer that has an id", producer_id=9000, producer_epoch=1, note="producer_epoch")
    init("an id with no epoch", producer_id=9000)
    init("an empty transactional id", transactional_id="")
    init("a transactional id", transactional_id="t")
