"""What the application's requests show, and the moments at which a strike can land."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kafkasim.gateway.apis.common import each_partition
from kafkasim.gateway.batches import read_batch
from kafkasim.gateway.watcher import Call
from kafkasim.gateway.wire import Struct
from kafkasim.trial.application import Life
from kafkasim.trial.cluster import TrialCluster
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.consumer_group_heartbeat import JOIN_EPOCH
from kafkasim_protocol.names import partition_name, topic_of
from kafkasim_protocol.records.batch import Batch, Record, records_of

MAX_KEPT = 50_000  # Of the commits, and of the writes that failed.
_NEWEST_PRODUCE = 13


class Moment(NamedTuple):
    """A request has come or, once there is an `answer`, the client is about to get that."""

    life: Life
    call: Call
    answer: Struct | None = None
    stored: tuple[str, ...] = ()  # The partitions to which it has written.
    commits: Mapping[str, int] = {}  # The offsets that it has moved forward.

    def asks(self, *apis: str) -> bool:
        return self.answer is None and self.call.api in apis

    def succeeds(self, *apis: str) -> bool:
        return self.answer is not None and self.call.api in apis and not _error_in(self.answer)


class Commit(NamedTuple):
    at: float
    life: Life
    partition: str
    offset: int


class FailedWrite(NamedTuple):
    at: float
    batch: Batch
    error: str | None  # None if it was held up on its way, and never arrived.

    def records(self) -> Iterator[Record]:
        return records_of(self.batch)


@dataclass
class Seen:
    """Of one life."""

    connected_at: float
    in_group: bool = False
    assigned: bool = False
    first_fetches: dict[str, tuple[float, int]] = field(default_factory=dict)  # Time and offset.
    offsets_in_transaction: dict[str, int] = field(default_factory=dict)


class Wire:
    """The gateway's watcher. Times are the cluster's, but for `regrouped_at`."""

    def __init__(self, cluster: TrialCluster, life_of: Callable[[int], Life]) -> None:
        self.on_moment: Callable[[Moment], None] = lambda moment: None
        self.lives: dict[Life, Seen] = {}
        self.requests: Counter[str] = Counter()
        self.groups: dict[str, None] = {}
        self.consumer_protocol = False
        self.session_timeout = 0.0
        self.transaction_timeouts: dict[str, float] = {}  # By transactional id.
        self.positions: dict[str, int] = {}  # Of the latest fetch since the group last changed.
        self.regrouped_at = 0.0
        self.asked_for: dict[str, None] = {}  # Topics.
        self.written: dict[str, None] = {}
        self.refusals: dict[str, int] = {}  # By API, if its latest answer was an error.
        self.acks: set[int] = set()
        self.commits: list[Commit] = []
        self.failed_writes: list[FailedWrite] = []
        self._cluster = cluster
        self._life_of = life_of
        self._owners: dict[int, Life] = {}
        self._idle: dict[int, tuple[float, Call]] = {}  # By connection, the longest idle first.
        self._committed: dict[str, int] = {}
        self._writable = asyncio.Event()
        self._writable.set()
        self._cut_off: set[Life] = set()

    def hold_writes(self) -> None:
        """As a connection that stalls would."""
        self._writable.clear()

    def release_writes(self, but_for: Life | None = None) -> None:
        self._cut_off |= {but_for} if but_for else set()
        self._writable.set()

    def close_an_idle_connection(self, seconds: float) -> bool:
        """As a broker does after connections.max.idle.ms. Returns whether there was one."""
        idle = [call for since, call in self._idle.values() if self._cluster.now - since > seconds]
        return any(call.hang_up() for call in idle)

    async def asked(self, call: Call) -> None:
        self._idle.pop(call.connection, None)
        instance = self._cluster.gateway.listeners.index(call.listener) + 1
        life = self._owners.setdefault(call.connection, self._life_of(instance))
        seen = self.lives.setdefault(life, Seen(self._cluster.now))
        self.requests[call.api] += 1
        self._note_request(call, seen)
        self.on_moment(Moment(life, call))
        if call.api == "Produce":
            sent_at = self._cluster.now
            await self._writable.wait()
            if life in self._cut_off:
                self._note_failures(sent_at, call, dict.fromkeys(self._records(call)))
                raise ConnectionAbortedError

    def answered(self, call: Call, answer: Struct) -> None:
        life = self._owners[call.connection]
        self._idle[call.connection] = self._cluster.now, call
        seen, moment = self.lives[life], Moment(life, call, answer)
        self.refusals.pop(call.api, None)
        if (error := answer.get("error_code", 0)) not in (*_NOT_REFUSED, Error.MEMBER_ID_REQUIRED):
            self.refusals[call.api] = error
        offsets: dict[str, int] = {}
        if call.api == "Produce":
            moment = moment._replace(stored=self._note_write(call, answer))
        elif moment.succeeds("OffsetCommit"):
            offsets = _offsets_in(call.request)
        elif moment.succeeds("TxnOffsetCommit"):
            seen.offsets_in_transaction |= _offsets_in(call.request)
        elif moment.succeeds("EndTxn"):
            offsets = seen.offsets_in_transaction if call.request["committed"] else {}
            seen.offsets_in_transaction = {}
        elif moment.succeeds("SyncGroup") or (
            moment.succeeds("ConsumerGroupHeartbeat") and answer["assignment"] is not None
        ):
            seen.assigned, self.regrouped_at = True, time.monotonic()
        moved = {name: to for name, to in offsets.items() if to > self._committed.get(name, 0)}
        self._committed |= offsets
        if len(self.commits) < MAX_KEPT:
            now = self._cluster.now
            self.commits += (Commit(now, life, name, to) for name, to in moved.items())
        self.on_moment(moment._replace(commits=moved))

    def _note_request(self, call: Call, seen: Seen) -> None:
        request = call.request
        match call.api:
            case "Metadata":
                self.asked_for |= {t["name"]: None for t in request["topics"] or () if t["name"]}
            case "Fetch":
                for topic in request["topics"]:
                    for entry in topic["partitions"]:
                        name = partition_name(_topic(call, topic, "topic"), entry["partition"])
                        self.positions[name] = offset = entry["fetch_offset"]
                        seen.first_fetches.setdefault(name, (self._cluster.now, offset))
            case "Produce":
                self.acks.add(request["acks"])
            case "OffsetCommit" | "TxnOffsetCommit":
                self.groups[request["group_id"]] = None
            case "JoinGroup":
                self.groups[request["group_id"]] = None
                self.session_timeout = max(self.session_timeout, request["session_timeout"] / 1000)
                seen.in_group, seen.assigned = True, False
            case "ConsumerGroupHeartbeat":
                self.groups[request["group_id"]] = None
                self.consumer_protocol = True
                self.session_timeout = self._cluster.config.group_consumer_session_timeout_ms / 1000
                seen.in_group = request["member_epoch"] >= JOIN_EPOCH
            case "LeaveGroup":
                seen.in_group = False
            case "InitProducerId" if request["transactional_id"]:
                timeout = request["transaction_timeout"] / 1000
                self.transaction_timeouts[request["transactional_id"]] = timeout

    def _note_write(self, call: Call, answer: Struct) -> tuple[str, ...]:
        errors = dict.fromkeys(self._records(call), 0)  # With acks=0 there is no answer.
        for topic in answer.get("responses", ()):
            for entry in topic["partition_responses"]:
                name = partition_name(_topic(call, topic, "name"), entry["index"])
                errors[name] = entry["error_code"]
        self.written |= dict.fromkeys(map(topic_of, errors))
        # NETWORK_EXCEPTION is the gateway's word for a connection that ended, and nobody hears it.
        refused = {p: Error(e).name for p, e in errors.items() if e not in _NOT_REFUSED}
        self._note_failures(self._cluster.now, call, refused)
        return tuple(name for name, error in errors.items() if not error)

    def _note_failures(self, at: float, call: Call, errors: Mapping[str, str | None]) -> None:
        for name, records in self._records(call).items() if errors else ():
            batch = read_batch(records, _NEWEST_PRODUCE) if name in errors else None
            if isinstance(batch, Batch) and len(self.failed_writes) < MAX_KEPT:
                self.failed_writes.append(FailedWrite(at, batch, errors[name]))

    def _records(self, call: Call) -> dict[str, bytes]:
        return {
            partition_name(_topic(call, topic, "name"), entry["index"]): entry["records"] or b""
            for topic in call.request["topic_data"]
            for entry in topic["partition_data"]
        }


_NOT_REFUSED = (0, Error.NETWORK_EXCEPTION)


def _topic(call: Call, topic: Struct, field: str) -> str:
    """Newer requests give a topic's id in place of its name."""
    return topic.get(field) or call.listener.directory.topic_name(topic.get("topic_id", b"")) or ""


def _offsets_in(request: Struct) -> dict[str, int]:
    entries = each_partition(request["topics"], "name", "partition_index")
    return {name: entry["committed_offset"] for name, entry in entries.items()}


def _error_in(answer: Struct) -> bool:
    partitions = (p for topic in answer.get("topics", ()) for p in topic["partitions"])
    return any(each.get("error_code") for each in (answer, *partitions))
