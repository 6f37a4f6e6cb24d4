"""The requests of a group's members and of its operator."""

from concurrent.futures import Future
from typing import Any

from fidelity.probes.script.shapes import partition
from fidelity.probes.session import Session
from fidelity.process import wait_for
from fidelity.wire import Struct
from kafkasim_protocol.consumer_protocol import Subscription, encode_assignment, encode_subscription

_SUBSCRIPTION = encode_subscription(Subscription(("orders",)))
_NEVER_REACHED = 1_800_000


def protocols(*names: str) -> list[Struct]:
    return [{"name": name, "metadata": _SUBSCRIPTION} for name in names]


class Group:
    """Its requests go to its coordinator. `instance` is a static member's id."""

    def __init__(self, session: Session, name: str) -> None:
        self._session = session
        self._name = name
        self._coordinator = -1
        wait_for(self._find_coordinator, f"the coordinator of '{name}'")

    def coordinator(self) -> int:
        return self._coordinator

    def another_broker(self) -> int:
        return self._coordinator % 3 + 1

    def begin(
        self, api: str, what: str, instance: str | None = None, **rest: Any
    ) -> Future[Struct]:
        own = {"at": self.coordinator, "group_id": self._name, "group_instance_id": instance}
        options: Struct = own | rest
        return self._session.begin(api, what, **options)

    def list_alike(self, what: str, **options: Any) -> None:
        self._wait_for_writes()
        self.ask("ListGroups", what, **options)

    def ask(self, api: str, what: str, **options: Any) -> Struct:
        return self.begin(api, what, **options).result()

    def begin_join(self, what: str, member: str = "", **options: Any) -> Future[Struct]:
        usual: Struct = {
            "session_timeout": _NEVER_REACHED,
            "rebalance_timeout": _NEVER_REACHED,
            "protocol_type": "consumer",
            "protocols": protocols("range"),
            "note": "generation_id skip_assignment",
        }
        return self.begin("JoinGroup", what, member_id=member, **usual | options)

    def join(self, what: str, member: str = "", **options: Any) -> str:
        """Returns the member id."""
        return str(self.begin_join(what, member, **options).result().get("member_id"))

    def sync(self, what: str, member: str, generation: int, **options: Any) -> None:
        own = [{"member_id": member, "assignment": encode_assignment(["orders/0"])}]
        usual = {"protocol_type": "consumer", "protocol_name": "range", "assignments": own}
        self.ask("SyncGroup", what, member_id=member, generation_id=generation, **usual | options)

    def heartbeat(self, what: str, member: str, generation: int, **options: Any) -> None:
        self.ask("Heartbeat", what, member_id=member, generation_id=generation, **options)

    def leave(self, what: str, *members: str, instance: str | None = None, **options: Any) -> None:
        leaving = [{"member_id": member, "group_instance_id": instance} for member in members]
        self.ask("LeaveGroup", what, members=leaving, member_id="".join(members), **options)

    def commit(self, what: str, member: str = "", generation: int = -1, **options: Any) -> None:
        usual = {"topics": [partition("orders", committed_offset=5)]}
        sender = {"member_id": member, "generation_id_or_member_epoch": generation}
        self.ask("OffsetCommit", what, **sender | usual | options)

    def offsets(
        self, what: str, *topics: Struct, member: str | None = None, epoch: int = -1, **options: Any
    ) -> None:
        sender = {"member_id": member, "member_epoch": epoch}
        wanted = {"group_id": self._name, "topics": topics or None} | sender
        self.ask("OffsetFetch", what, groups=[wanted], note="committed_offset", **wanted | options)

    def delete_offsets(self, what: str, *topics: Struct, **options: Any) -> None:
        self.ask("OffsetDelete", what, topics=topics, **options)

    def describe(self, what: str, **options: Any) -> None:
        self._wait_for_writes()
        note = "group_state protocol_type protocol_data"
        self.ask("DescribeGroups", what, groups=[self._name], note=note, **options)

    def delete(self, what: str, **options: Any) -> None:
        self.ask("DeleteGroups", what, groups_names=[self._name], **options)

    def wait_until_it_is(self, state: str) -> None:
        def reached() -> bool:
            found = self._session.call("DescribeGroups", self._coordinator, groups=[self._name])
            return bool(found["groups"][0]["group_state"] == state)

        wait_for(reached, f"'{self._name}' to be {state}")

    def _wait_for_writes(self) -> None:
        """Kafka describes what is committed, and answers some joins before that."""
        topics = [partition("orders")]
        self._session.call("OffsetCommit", self._coordinator, group_id="marker", topics=topics)

    def _find_coordinator(self) -> bool:
        call = self._session.call
        self._coordinator = call("FindCoordinator", 1, 3, key=self._name)["node_id"]
        if self._coordinator < 0:
            return False
        loaded = call("OffsetFetch", self._coordinator, 7, group_id=self._name, topics=None)
        return not loaded["error_code"]
