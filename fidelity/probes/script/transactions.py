"""Transactions in both protocols: their steps, fencing, offsets, and what readers and tools see."""

import time
from functools import partial
from typing import Any

from fidelity.probes.script.shapes import TIMEOUT, batch, numbers, partition, topic
from fidelity.probes.session import Session
from fidelity.process import wait_for
from fidelity.wire import Struct

_TRANSACTIONAL = 16
_GROUP, _TRANSACTION = 0, 1
# The last versions before KIP-890's second part, which a client gets by leaving the feature alone.
_OLD = {"Produce": 11, "AddPartitionsToTxn": 3, "EndTxn": 4, "TxnOffsetCommit": 4}


class _ProducerId(int):
    """Each cluster makes up its own, so it stays out of the script's fingerprint."""

    def __repr__(self) -> str:
        return "a producer id"


class _Records(bytes):
    """They hold a producer id and the time."""

    def __repr__(self) -> str:
        return "a transaction's batch"


def _coordinator(session: Session, key: str, kind: int) -> int:
    def find() -> int:
        return int(session.call("FindCoordinator", 1, 3, key=key, key_type=kind)["node_id"])

    wait_for(lambda: find() > 0, f"a coordinator for {key}")
    return find()


class _Producer:
    """It writes to a topic of its own name, which broker 1 leads."""

    def __init__(self, session: Session, name: str, versions: dict[str, int]) -> None:
        self.session, self.name, self._versions = session, name, versions
        self.coordinator = partial(_coordinator, session, name, _TRANSACTION)
        session.call("CreateTopics", topics=[topic(name, [1, 2, 3], [1, 2, 3])], timeout=TIMEOUT)
        self.coordinator()
        session.settle()
        self.id, self.epoch = _ProducerId(-1), -1
        wait_for(self._starts, f"a producer id for {name}")

    def _starts(self) -> bool:
        fields = {"transactional_id": self.name, "transaction_timeout": TIMEOUT}
        answer = self.session.call("InitProducerId", self.coordinator(), **fields)
        self.id, self.epoch = _ProducerId(answer["producer_id"]), answer["producer_epoch"]
        return not answer["error_code"]

    def ask(self, api: str, what: str, /, **options: Any) -> Struct:
        who = {"transactional_id": self.name, "producer_id": self.id, "producer_epoch": self.epoch}
        usual = {"at": self.coordinator, "version": self._versions.get(api)} | who
        return self.session.ask(api, f"{self.name}, {what}", **usual | options)

    def init(self, what: str, **options: Any) -> None:
        fresh = {"producer_id": -1, "producer_epoch": -1, "transaction_timeout": TIMEOUT}
        answer = self.ask("InitProducerId", what, note="producer_epoch", **fresh | options)
        self.epoch = self.epoch if answer["error_code"] else answer["producer_epoch"]
        self.settle()

    def add(self, what: str, *topics: Struct, version: int = 3, **changes: Any) -> None:
        fields = {"transactional_id": self.name, "producer_id": self.id, "topics": topics}
        fields |= {"producer_epoch": self.epoch} | changes
        self.ask(
            "AddPartitionsToTxn",
            what,
            version=version,
            note="partition_error_code",
            transactions=[fields],
            **{f"v3_and_below_{name}": value for name, value in fields.items()},
        )

    def send(
        self, what: str, sequence: int, number: int = 0, behind: int = 0, **options: Any
    ) -> None:
        attributes = options.pop("attributes", _TRANSACTIONAL)
        # A marker is stamped now. After an old record it would start a segment, and end the fetch.
        producer, now = (self.id, self.epoch - behind, sequence), int(time.time() * 1000)
        data = batch(attributes=attributes, producer=producer, timestamp=now)
        topics = [partition(self.name, number, records=_Records(data))]
        fields = {"at": 1, "acks": -1, "timeout": TIMEOUT, "topic_data": topics}
        self.ask("Produce", what, note="base_offset", **fields | options)

    def end(self, what: str, committed: bool, **options: Any) -> None:
        answer = self.ask("EndTxn", what, note="producer_epoch", committed=committed, **options)
        self.epoch = max(self.epoch, answer.get("producer_epoch", -1))
        self.settle()

    def commit_offset(self, what: str, offset: int = 0, **options: Any) -> None:
        topics = [partition(self.name, committed_offset=offset)]
        usual = {"at": self._group_coordinator, "group_id": self.name, "topics": topics}
        self.ask("TxnOffsetCommit", what, **usual | options)

    def offset(self, what: str, stable: bool = True, every: bool = False) -> None:
        self.ask(
            "OffsetFetch",
            what,
            at=self._group_coordinator,
            version=7,
            note="committed_offset",
            group_id=self.name,
            topics=None if every else [numbers(self.name, 0)],
            require_stable=stable,
        )

    def look(self, what: str, offset: int = 0) -> None:
        """At the transaction, and at its first partition from either isolation level."""
        note = "transaction_state transaction_timeout producer_epoch topic"
        self.ask("DescribeTransactions", what, note=note, transactional_ids=[self.name])
        note = "producer_epoch last_sequence current_txn_start_offset"
        self.ask("DescribeProducers", what, at=1, note=note, topics=[numbers(self.name, 0)])
        wanted = partition(self.name, fetch_offset=offset, partition_max_bytes=9999, timestamp=-1)
        for level in (0, 1):
            ask = partial(self.ask, at=1, isolation_level=level, replica_id=-1, topics=[wanted])
            note = "high_watermark last_stable_offset first_offset"
            ask("Fetch", f"{what}, isolation {level}", version=12, note=note)
            ask("ListOffsets", f"{what}, isolation {level}", note="offset")

    def settle(self) -> None:
        """Waits for the markers, which are written after the answer."""

        def ended() -> bool:
            fields = {"transactional_ids": [self.name]}
            answer = self.session.call("DescribeTransactions", self.coordinator(), **fields)
            return not answer["transaction_states"][0]["transaction_state"].startswith("Prepare")

        wait_for(ended, f"the markers of {self.name}")

    def _group_coordinator(self) -> int:
        return _coordinator(self.session, self.name, _GROUP)


def run(session: Session) -> None:
    explicit, implicit = _Producer(session, "explicit", _OLD), _Producer(session, "implicit", {})
    _explicit_steps(explicit)
    _offsets(explicit)
    _fencing(explicit)
    _epoch_for_each(implicit)
    _tools(implicit)


def _explicit_steps(app: _Producer) -> None:
    own, stranger = numbers(app.name, 0), 987_654
    app.init("a timeout of 0", transaction_timeout=0)
    app.init("a timeout above the limit", transaction_timeout=900_001)
    app.init("at another broker", at=lambda: app.coordinator() % 3 + 1)
    app.end("a commit of nothing", True)
    app.end("an abort of nothing", False)
    app.send("a partition that was not added", 0)
    app.send("a partition that was not added, in version 10", 0, version=10)
    app.send("an unknown transactional id", 0, transactional_id="unknown")
    app.add("an unknown partition", numbers(app.name, 0, 9))
    app.add("an unknown transactional id", own, transactional_id="unknown")
    app.add("an empty transactional id", own, transactional_id="")
    app.add("another producer id", own, producer_id=stranger)
    app.add("a later epoch", own, producer_epoch=9)
    app.add("a later epoch, in version 1", own, version=1, producer_epoch=9)
    app.add("a partition", own)
    app.add("the same partition", own)
    app.add(
        "verifying two, of which one was added",
        numbers(app.name, 0, 1),
        version=5,
        verify_only=True,
    )
    app.send("the first batch", 0)
    app.send("the first batch again", 0)
    app.send("a gap", 5)
    app.send("a plain batch within a transaction", 1, attributes=0)
    app.look("while open")
    app.end("another producer id", True, producer_id=stranger)
    app.end("a later epoch", True, producer_epoch=9)
    app.end("a later epoch, in version 1", True, producer_epoch=9, version=1)
    app.end("an unknown transactional id", True, transactional_id="unknown")
    app.end("an empty transactional id", True, transactional_id="")
    app.end("a commit", True)
    app.end("the commit again", True)
    app.end("an abort after the commit", False)
    app.send("a late write", 1)
    app.look("after a commit")
    app.add("for a second transaction", own)
    app.send("in a second transaction", 1)
    app.end("an abort", False)
    app.end("the abort again", False)
    app.end("a commit after the abort", True)
    app.look("after an abort")
    app.look("past the abort", offset=4)


def _offsets(app: _Producer) -> None:
    add = partial(app.ask, "AddOffsetsToTxn", group_id=app.name)
    app.commit_offset("a group that was not added")
    app.commit_offset("a group that was not added, in version 3", version=3)
    add("another producer id", producer_id=987_654)
    add("a later epoch", producer_epoch=9)
    add("a later epoch, in version 1", producer_epoch=9, version=1)
    add("a group")
    app.commit_offset("a generation of an unknown group", generation_id=1, member_id="m")
    app.commit_offset("an unknown topic", topics=[partition("unknown")])
    large = partition(app.name, committed_metadata="m" * 4097)
    app.commit_offset("4,097 characters of metadata", topics=[large])
    app.commit_offset("a later epoch", producer_epoch=9)
    app.commit_offset("an offset", 5)
    app.commit_offset("an unknown member", generation_id=1, member_id="m")
    app.offset("while pending")
    app.offset("while pending, and it need not be stable", stable=False)
    app.offset("all, while the only one is pending", every=True)
    app.end("a commit of an offset", True)
    app.offset("after the commit")
    add("a group again")
    app.commit_offset("a second offset", 6)
    app.offset("while a second is pending")
    app.offset("all, while a second is pending", every=True)
    app.offset("while a second is pending, and it need not be stable", stable=False)
    app.end("an abort of an offset", False)
    app.offset("after the abort")


def _fencing(app: _Producer) -> None:
    app.add("before it is fenced", numbers(app.name, 0))
    app.send("before it is fenced", 2)
    app.init("while a transaction is open")
    app.look("once it is fenced")
    app.send("once it is fenced", 3)
    app.send("once it is fenced, to another partition", 0, number=1)
    app.end("once it is fenced", True)
    app.init("after the abort")
    app.init("its own epoch", producer_id=app.id, producer_epoch=app.epoch)
    app.init("its own epoch again", producer_id=app.id, producer_epoch=app.epoch - 1)
    app.init("an old epoch", producer_id=app.id, producer_epoch=0)
    app.init("an old epoch, in version 3", producer_id=app.id, producer_epoch=0, version=3)
    app.init("another producer id", producer_id=987_654, producer_epoch=app.epoch)


def _epoch_for_each(app: _Producer) -> None:
    app.end("a commit of nothing", True)
    app.end("an abort of nothing", False)
    app.send("a first batch that is not numbered 0", 3)
    app.send("the first batch", 0)
    app.commit_offset("an offset", 1)
    app.end("a commit", True)
    app.end("the commit again", True, producer_epoch=app.epoch - 1)
    app.end("an abort in the commit's epoch", False, producer_epoch=app.epoch - 1)
    app.end("a commit in the next epoch", True)
    app.end("two epochs behind", True, producer_epoch=app.epoch - 2)
    app.send("a late write", 1, behind=1)
    app.commit_offset("a late offset", producer_epoch=app.epoch - 1)
    app.look("after a commit")
    app.offset("after a commit")
    app.send("numbered on from the last transaction", 1)
    app.send("in a second transaction", 0)
    app.end("the last commit again, while another is open", True, producer_epoch=app.epoch - 1)
    app.end("an abort", False)
    app.look("after an abort")


def _tools(app: _Producer) -> None:
    def listing(what: str, **filters: object) -> None:
        note = "transaction_state unknown_state_filters"
        app.ask("ListTransactions", what, note=note, **filters)

    def abort(what: str, name: str = app.name, at: int = 1, **changes: int) -> None:
        marker = {"producer_id": app.id, "producer_epoch": app.epoch, "topics": [numbers(name, 0)]}
        marker |= {"transaction_result": False, "coordinator_epoch": 1000} | changes
        app.ask("WriteTxnMarkers", what, at=at, markers=[marker])

    app.send("left open", 0)
    listing("by state", state_filters=["Ongoing"])
    listing("by an unknown state", state_filters=["ongoing"])
    listing("by producer id", producer_id_filters=[app.id])
    listing("open for an hour", state_filters=["Ongoing"], duration_filter=3_600_000)
    listing("by pattern", transactional_id_pattern="expl.*")
    listing("by part of a name", transactional_id_pattern="expl")
    listing("by a pattern that is not one", transactional_id_pattern="(")
    app.ask("DescribeTransactions", "an unknown id", transactional_ids=["unknown"])
    app.ask("DescribeTransactions", "an empty id", transactional_ids=[""])
    elsewhere = {"at": lambda: app.coordinator() % 3 + 1, "transactional_ids": [app.name]}
    app.ask("DescribeTransactions", "at another broker", **elsewhere)
    for what, asked in {
        "at a follower": numbers(app.name, 0),
        "an unknown partition": numbers(app.name, 9),
        "an illegal name": numbers("a b", 0),
    }.items():
        app.ask("DescribeProducers", what, at=2, topics=[asked])
    abort("an unknown topic", "unknown")
    abort("at a follower", at=2)
    abort("an old producer epoch", producer_epoch=0)
    abort("an old coordinator epoch", coordinator_epoch=-1)
    abort("an open transaction")
    app.look("after an operator's abort")
