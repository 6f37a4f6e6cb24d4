"""What ZooKeeper's clients ask of it."""

from enum import IntEnum
from typing import Any, NamedTuple

from kafkasim_protocol.codec import message


class ZooKeeperError(IntEnum):
    BAD_VERSION = -103
    NODE_EXISTS = -110
    SESSION_EXPIRED = -112


class Znode(NamedTuple):
    path: str
    data: Any  # What would be JSON in ZooKeeper.
    version: int
    created_zxid: int
    owner: int  # The session of an ephemeral node, or 0.


class Verb(IntEnum):
    CHECK = 0  # That the node is at `version`; -1 is absent.
    CREATE_EPHEMERAL = 1
    PUT = 2  # Create, with any missing parents, or set.
    DELETE = 3  # With all below it. An absent node is no error.


class Op(NamedTuple):
    verb: int
    path: str
    data: Any = None
    version: int = -1


@message
class ZooKeeperResponse(NamedTuple):
    error: int
    number: int = 0  # A new session's id, or the zxid of a write.
    timeout_ms: int = 0  # As negotiated for a new session.
    nodes: tuple[Znode, ...] = ()
    fired: tuple[str, ...] = ()  # Paths whose watches have gone off.


@message
class ConnectRequest(NamedTuple):
    timeout_ms: int

    def refuse(self, error: int) -> ZooKeeperResponse:
        return ZooKeeperResponse(error)


@message
class PingRequest(NamedTuple):
    """Renews the session, and is held until a watch fires."""

    session: int
    max_wait_ms: int

    def refuse(self, error: int) -> ZooKeeperResponse:
        return ZooKeeperResponse(error)


@message
class GetTreeRequest(NamedTuple):
    """A node and all below it. A watch fires once, when one of them or its children changes."""

    session: int
    path: str
    watch: bool

    def refuse(self, error: int) -> ZooKeeperResponse:
        return ZooKeeperResponse(error)


@message
class MultiRequest(NamedTuple):
    """All of these happen, or none. A repeated `xid` gets the first answer again."""

    session: int
    xid: int
    ops: tuple[Op, ...]

    def refuse(self, error: int) -> ZooKeeperResponse:
        return ZooKeeperResponse(error)


@message
class CloseSessionRequest(NamedTuple):
    session: int

    def refuse(self, error: int) -> ZooKeeperResponse:
        return ZooKeeperResponse(error)
