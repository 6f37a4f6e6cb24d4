"""Fetching, finding offsets and deleting records. `orders` has offsets 0 to 9 in partition 0."""

from typing import Any

from fidelity.probes.script.shapes import TIMEOUT, WRITTEN_AT, partition
from fidelity.probes.session import Session

LATEST, EARLIEST, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED = -1, -2, -3, -4, -5
_LAST_BY_NAME = 12  # Later versions of Fetch have topic ids.


def run(session: Session) -> None:
    _fetch(session)
    _fetch_by_id(session)
    _list_offsets(session)
    _ends_of_epochs(session)
    _delete_records(session)


def fetch(session: Session, what: str, offset: int, name: str = "orders", **options: Any) -> None:
    """The options are the partition's as well as the request's."""
    wanted = partition(name, fetch_offset=offset, **{"partition_max_bytes": 1000} | options)
    session.ask("Fetch", what, topics=[wanted], **{"version": _LAST_BY_NAME} | options)


def list_offsets(
    session: Session, what: str, timestamp: int, name: str = "orders", **options: Any
) -> None:
    topics = [partition(name, timestamp=timestamp, **options)] * options.get("times", 1)
    session.ask("ListOffsets", what, topics=topics, note="offset", **{"replica_id": -1} | options)


def end_of_epoch(
    session: Session, what: str, epoch: int, name: str = "orders", **options: Any
) -> None:
    topics = [partition(name, leader_epoch=epoch, **options)]
    note = "leader_epoch end_offset"
    session.ask("OffsetForLeaderEpoch", what, topics=topics, replica_id=-1, note=note, **options)


def delete_records(
    session: Session, what: str, offset: int, name: str = "orders", **options: Any
) -> None:
    topics = [partition(name, offset=offset, **options)]
    note = "low_watermark"
    session.ask("DeleteRecords", what, topics=topics, timeout=TIMEOUT, note=note, **options)


def _fetch(session: Session) -> None:
    fetch(session, "from the start", 0, note="high_watermark last_stable_offset log_start_offset")
    fetch(session, "version 4", 0, version=4)
    fetch(session, "from inside a batch", 7)
    fetch(session, "from the end", 10, note="high_watermark")
    fetch(session, "from past the end", 11, note="high_watermark")
    fetch(session, "from offset -1", -1)
    fetch(session, "read_committed", 0, isolation_level=1)
    fetch(session, "room for no bytes", 0, partition_max_bytes=0, max_bytes=0)
    fetch(session, "an unknown topic", 0, "unknown")
    fetch(session, "an unknown partition", 0, number=9)
    fetch(session, "an illegal name", 0, "no good")
    fetch(session, "from a broker with no replica", 0, "solo", at=2)
    fetch(session, "from a follower, in version 10", 0, at=2, version=10)
    fetch(session, "from a follower", 0, at=2)
    fetch(session, "from a follower, past its end", 11, at=2)
    redirect = {"note": "preferred_read_replica"}
    fetch(session, "from the leader's rack", 0, rack_id="a", **redirect)
    fetch(session, "from a follower's rack", 0, rack_id="b", **redirect)
    fetch(session, "from a follower's rack, past the end", 11, rack_id="b", **redirect)
    fetch(session, "from a follower's rack, at another follower", 0, rack_id="b", at=3, **redirect)
    fetch(session, "from a rack with no replica", 0, rack_id="z", **redirect)
    fetch(session, "the current leader epoch", 0, current_leader_epoch=0)
    fetch(session, "a later leader epoch", 0, current_leader_epoch=5)
    fetch(session, "a later leader epoch, from a follower", 0, current_leader_epoch=5, at=2)
    fetch(session, "a last epoch that the log has", 5, last_fetched_epoch=0)
    fetch(session, "a last epoch that the log lacks", 5, last_fetched_epoch=5)
    fetch(session, "past the end of the last epoch", 15, last_fetched_epoch=0)
    fetch(session, "opening a session", 0, session_epoch=0)
    fetch(session, "an unknown session", 0, session_id=12345, session_epoch=1)
    fetch(session, "closing an unknown session", 0, session_id=12345, session_epoch=-1)
    session.ask("Fetch", "no topics", topics=[])


def _fetch_by_id(session: Session) -> None:
    def by_id(what: str, topic_id: bytes, number: int = 0, offset: int = 0, **options: Any) -> None:
        wanted = partition("", number, fetch_offset=offset, partition_max_bytes=1000, **options)
        topics = [wanted | {"topic_id": topic_id}]
        note = "high_watermark leader_id leader_epoch"  # A refusal may name the leader (KIP-951).
        session.ask("Fetch", f"by id, {what}", topics=topics, note=note, **options)

    orders = session.topic_id("orders")
    by_id("from the start", orders)
    by_id("in version 13", orders, version=13)
    by_id("past the end", orders, offset=99)
    by_id("an unknown topic", b"?" * 16)
    by_id("an unknown partition", orders, 9)
    by_id("a later leader epoch", orders, current_leader_epoch=5)
    by_id("from a broker with no replica", session.topic_id("solo"), at=2)


def _list_offsets(session: Session) -> None:
    list_offsets(session, "the earliest", EARLIEST)
    list_offsets(session, "the latest", LATEST)
    list_offsets(session, "the latest, in version 1", LATEST, version=1)
    list_offsets(session, "by time", WRITTEN_AT)
    list_offsets(session, "by a time after every record", WRITTEN_AT + 1)
    list_offsets(session, "the greatest timestamp", MAX_TIMESTAMP)
    list_offsets(session, "the greatest timestamp, in version 6", MAX_TIMESTAMP, version=6)
    list_offsets(session, "the greatest timestamp of an empty log", MAX_TIMESTAMP, "tuned")
    list_offsets(session, "the earliest local, before its version", EARLIEST_LOCAL, version=7)
    list_offsets(session, "the earliest local", EARLIEST_LOCAL)
    list_offsets(session, "the latest tiered, before its version", LATEST_TIERED, version=8)
    list_offsets(session, "the latest tiered", LATEST_TIERED)
    list_offsets(session, "timestamp -99", -99)
    list_offsets(session, "timestamp -99 of an unknown topic", -99, "unknown")
    list_offsets(session, "an unknown topic", LATEST, "unknown")
    list_offsets(session, "an unknown partition", LATEST, number=9)
    list_offsets(session, "a partition twice", LATEST, times=2)
    list_offsets(session, "from a follower", LATEST, at=2)
    list_offsets(session, "from a broker with no replica", LATEST, "solo", at=2)
    list_offsets(session, "a later leader epoch", LATEST, current_leader_epoch=5)


def _ends_of_epochs(session: Session) -> None:
    end_of_epoch(session, "the current epoch", 0)
    end_of_epoch(session, "an epoch to come", 5)
    end_of_epoch(session, "epoch -1", -1)
    end_of_epoch(session, "a later leader epoch", 0, current_leader_epoch=5)
    end_of_epoch(session, "an unknown topic", 0, "unknown")
    end_of_epoch(session, "from a follower", 0, at=2)
    end_of_epoch(session, "from a broker with no replica", 0, "solo", at=2)


def _delete_records(session: Session) -> None:
    delete_records(session, "up to inside a batch", 3)
    delete_records(session, "up to before the start", 1)
    delete_records(session, "up to past the end", 11)
    delete_records(session, "up to offset -2", -2)
    delete_records(session, "up to the high watermark", LATEST, "solo")
    delete_records(session, "a compacted topic", 1, "compacted")
    delete_records(session, "an unknown topic", 1, "unknown")
    delete_records(session, "on a follower", 1, at=2)
    delete_records(session, "on a broker with no replica", 1, "solo", at=2)
    fetch(session, "from before the start", 2)
    fetch(session, "from the new start", 3, note="log_start_offset")
    list_offsets(session, "the earliest, after deleting", EARLIEST)
    list_offsets(session, "by time, after deleting", WRITTEN_AT)
