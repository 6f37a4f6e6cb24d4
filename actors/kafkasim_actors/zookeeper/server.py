"""Sessions, ephemeral nodes and one-shot watches, over a tree that is synced at every write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from kafkasim_actors.events import SessionExpired
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import every
from kafkasim_actors.runtime.channel import ZOOKEEPER_PORT
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, listen
from kafkasim_actors.snapshots import ZooKeeperSnapshot
from kafkasim_protocol.codec import encode
from kafkasim_protocol.messages.zookeeper import (
    CloseSessionRequest,
    ConnectRequest,
    GetTreeRequest,
    MultiRequest,
    Op,
    PingRequest,
    Verb,
    ZooKeeperError,
    ZooKeeperResponse,
)
from kafkasim_protocol.metadata.ztree import Tree

TICK_MS = 2000  # tickTime. Sessions end on a tick, and last from 2 to 20 of them.

ZooKeeperRequest = (
    ConnectRequest | PingRequest | GetTreeRequest | MultiRequest | CloseSessionRequest
)


class _Stored(NamedTuple):
    client: str
    timeout_ms: int
    last_xid: int = 0
    last_response: ZooKeeperResponse = ZooKeeperResponse(0)


@dataclass
class _Session:
    """What a restart forgets."""

    last_contact: int
    watches: set[str] = field(default_factory=set)
    fired: list[str] = field(default_factory=list)
    ping: Call | None = None


def check_op(tree: Tree, op: Op) -> int:
    """The two refusals that all of Kafka's fencing under ZooKeeper rests on."""
    if op.verb == Verb.CHECK and tree.version(op.path) != op.version:
        return ZooKeeperError.BAD_VERSION
    if op.verb == Verb.CREATE_EPHEMERAL and op.path in tree.nodes:
        return ZooKeeperError.NODE_EXISTS
    return 0


class ZooKeeper:
    """After a restart every session gets a whole timeout in which to come back."""

    def __init__(self, setup: None, process: Process) -> None:
        self._process = process
        self._check = process.seam(check_op)
        root = process.disk.root
        self._counters = root.checkpoints
        self._stored = cast(dict[int, _Stored], root.folder("sessions").checkpoints)
        self.tree = Tree(root.folder("tree").checkpoints)
        self.sessions: dict[int, _Session] = {
            number: _Session(process.clock.monotonic) for number in self._stored
        }

    def snapshot(self) -> ZooKeeperSnapshot:
        return ZooKeeperSnapshot(sessions=len(self.sessions), nodes=len(self.tree.nodes))

    async def run(self) -> None:
        listen(self._process, ZOOKEEPER_PORT, self._on_request, one_at_a_time=False)
        first_tick = self._process.random.randrange(TICK_MS * MS)  # Ticks go by the host's clock.
        every(self._process, TICK_MS * MS, self._expire_sessions, first_tick, monotonic=True)
        await self._process.stopping()
        self._process.exit("shut down cleanly")

    def _on_request(self, request: ZooKeeperRequest, call: Call) -> None:
        session = (
            None if isinstance(request, ConnectRequest) else self.sessions.get(request.session)
        )
        if session:
            session.last_contact = self._process.clock.monotonic
            # A client counts the time to its next ping from whatever it sent last.
            self._answer_ping(session, session.ping)
        if isinstance(request, MultiRequest) and self._process.disk.slowdowns:
            delay = self._process.disk.write_delay(len(encode(request)))
            self._process.call_later(delay, self._handle, request, call)
        else:
            self._handle(request, call)

    def _handle(self, request: ZooKeeperRequest, call: Call) -> None:
        if isinstance(request, ConnectRequest):
            call.reply(self._connect(request, call.connection.client))
            return
        session = self.sessions.get(request.session)
        match request:
            case _ if session is None:
                call.reply(request.refuse(ZooKeeperError.SESSION_EXPIRED))
            case PingRequest():
                session.ping = call
                wait = 0 if session.fired else request.max_wait_ms * MS
                self._process.call_monotonic(wait, self._answer_ping, session, call)
            case GetTreeRequest():
                nodes = tuple(self.tree.walk(request.path))
                if request.watch:
                    session.watches.update([request.path], (node.path for node in nodes))
                call.reply(ZooKeeperResponse(0, nodes=nodes))
            case MultiRequest():
                stored = self._stored[request.session]
                # An older one is a ghost from a connection that its client has given up.
                if request.xid > stored.last_xid:
                    response = self._multi(request.session, request.ops)
                    stored = stored._replace(last_xid=request.xid, last_response=response)
                    self._stored[request.session] = stored
                call.reply(stored.last_response)
            case CloseSessionRequest():
                self._end_session(request.session)
                call.reply(ZooKeeperResponse(0))

    def _connect(self, request: ConnectRequest, client: str) -> ZooKeeperResponse:
        number = self._next_zxid()
        timeout_ms = min(max(request.timeout_ms, 2 * TICK_MS), 20 * TICK_MS)
        self._stored[number] = _Stored(client, timeout_ms)
        self.sessions[number] = _Session(self._process.clock.monotonic)
        return ZooKeeperResponse(0, number=number, timeout_ms=timeout_ms)

    def _multi(self, number: int, ops: Sequence[Op]) -> ZooKeeperResponse:
        for op in ops:
            if error := self._check(self.tree, op):
                return ZooKeeperResponse(error)
        zxid = self._next_zxid()
        touched: dict[str, None] = {}
        for op in ops:
            if op.verb == Verb.DELETE:
                paths = self.tree.delete(op.path)
            elif op.verb != Verb.CHECK:
                owner = number if op.verb == Verb.CREATE_EPHEMERAL else 0
                paths = self.tree.put(op.path, op.data, zxid, owner)
            else:
                continue
            if paths:
                touched |= dict.fromkeys(paths)
                self._process.observer.znode_changed(
                    self._stored[number].client, self.tree, op.path
                )
        for session in self.sessions.values():
            if fired := [path for path in touched if path in session.watches]:
                session.watches.difference_update(fired)
                session.fired += fired
                self._answer_ping(session, session.ping)
        return ZooKeeperResponse(0, number=zxid)

    def _answer_ping(self, session: _Session, call: Call | None) -> None:
        if call and call is session.ping:
            session.ping = None
            call.reply(ZooKeeperResponse(0, fired=tuple(session.fired)))
            session.fired.clear()

    def _expire_sessions(self) -> None:
        for number, session in list(self.sessions.items()):
            stored = self._stored[number]
            if self._process.clock.monotonic - session.last_contact > stored.timeout_ms * MS:
                self._process.emit(SessionExpired(stored.client))
                self._end_session(number)

    def _end_session(self, number: int) -> None:
        session = self.sessions.pop(number)
        owned = [node.path for node in self.tree.nodes.values() if node.owner == number]
        self._multi(number, [Op(Verb.DELETE, path) for path in owned])
        del self._stored[number]
        self._answer_ping(session, session.ping)

    def _next_zxid(self) -> int:
        zxid: int = self._counters.get("zxid", 0) + 1
        self._counters["zxid"] = zxid
        return zxid
