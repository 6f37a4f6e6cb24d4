"""A group's member, as its coordinator knows it."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

from kafkasim_actors.kernel.time import NEVER
from kafkasim_protocol.messages.join_group import GroupProtocol, JoinGroupResponse
from kafkasim_protocol.messages.sync_group import SyncGroupResponse
from kafkasim_protocol.metadata.records import MemberRecord


@dataclass(eq=False)
class Member:
    member_id: str
    instance_id: str | None
    client_id: str
    session_timeout_ms: int
    rebalance_timeout_ms: int
    protocols: tuple[GroupProtocol, ...]
    assignment: bytes = b""
    session_ends: int = NEVER
    synced: bool = True
    awaiting_join: Callable[[JoinGroupResponse], None] | None = None
    awaiting_sync: Callable[[SyncGroupResponse], None] | None = None

    def record(self) -> MemberRecord:
        return MemberRecord._make(getattr(self, name) for name in MemberRecord._fields)

    def metadata(self, protocol: str) -> bytes:
        return next(offered.metadata for offered in self.protocols if offered.name == protocol)

    def answer_join(self, response: JoinGroupResponse) -> None:
        respond, self.awaiting_join = self.awaiting_join, None
        if respond:
            respond(response)

    def answer_sync(self, response: SyncGroupResponse) -> None:
        respond, self.awaiting_sync = self.awaiting_sync, None
        if respond:
            respond(response)

    def refuse_what_it_awaits(self, error: int) -> None:
        self.answer_join(JoinGroupResponse(error))
        self.answer_sync(SyncGroupResponse(error))


def common_protocols(members: Collection[Member]) -> set[str]:
    offers = {tuple(protocol.name for protocol in member.protocols) for member in members}
    return set.intersection(*map(set, offers))


def select_protocol(members: Collection[Member]) -> str:
    """Each member votes for its favourite of those that all support."""
    common = common_protocols(members)
    votes = Counter(next(p.name for p in m.protocols if p.name in common) for m in members)
    return votes.most_common(1)[0][0]
