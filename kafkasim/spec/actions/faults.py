"""The faults, and the change that heals them."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kafkasim.errors import InputError, listing, suggestion
from kafkasim.spec.actions.base import Change, Fault
from kafkasim.spec.inventory import ANY_NODE, PLURALS, SERVERS, Inventory
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import (
    Bandwidth,
    Count,
    Duration,
    Flag,
    Index,
    Name,
    Share,
    Size,
    TopicName,
)
from kafkasim.spec.reading.targets import Targets
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.apis import API_NAMES

_APIS = {name.lower(): name for name in API_NAMES}


class Crash(Fault):
    """Kill the process. The page cache survives, so no write is lost. Healing starts it again."""

    action: Literal["crash"] = "crash"
    sentence = "{nodes} {was} killed"


class Stop(Fault):
    """Stop gracefully: a broker hands over leadership, and a client closes as Kafka's does."""

    action: Literal["stop"] = "stop"
    sentence = "{nodes} {was} told to stop"


class Freeze(Fault):
    """Let nothing in the process run, as in a long garbage collection pause."""

    action: Literal["freeze"] = "freeze"
    sentence = "{nodes} froze"


class NetworkFault(Fault):
    from_: Targets | None = Field(default=None, alias="from")
    """The other end of the links. The default is every other node."""

    def check(self, inventory: Inventory) -> None:
        super().check(inventory)
        inventory.check_targets(self.from_ or (), ANY_NODE, self.action)


class Isolate(NetworkFault):
    """Cut network links. Connections over them stall without being closed."""

    action: Literal["isolate"] = "isolate"
    one_way: Flag = False
    """Cut only what the target sends."""
    sentence = "{nodes} {was} cut off from {others}"

    def describe(self, nodes: Sequence[str], others: Sequence[str]) -> str:
        return super().describe(nodes, others) + (" (outbound only)" if self.one_way else "")


class SlowNetwork(NetworkFault):
    """Degrade network links."""

    action: Literal["slow_network"] = "slow_network"
    latency: Duration = 0
    """Added delay, one way."""
    jitter: Duration = 0
    """Added random variation in that delay."""
    loss: Share = 0.0
    """The share of packets that is lost. As on TCP, that shows as delay."""
    bandwidth: Bandwidth | None = None
    """The most that a link carries in each direction."""

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        if not (self.latency or self.jitter or self.loss or self.bandwidth):
            raise ValueError("slow_network needs a latency, jitter, loss or bandwidth above zero")
        return self

    sentence = "The network between {nodes} and {others} degraded"


class PowerLoss(Fault):
    """Cut the power: the host goes silent, and writes that were not flushed are gone."""

    action: Literal["power_loss"] = "power_loss"
    sentence = "{nodes} lost power"


class WipeDisk(Fault):
    """Crash a broker, which returns with an empty disk. A combined node loses both kinds of log."""

    action: Literal["wipe_disk"] = "wipe_disk"
    roles = ("broker",)
    sentence = "{nodes} crashed and lost every log"

    def check(self, inventory: Inventory) -> None:
        super().check(inventory)
        certain = []
        for target in self.target:
            found = inventory.candidates(target, self.roles)
            if len(found) == 1 or target in PLURALS or target.startswith("rack:"):
                certain += found
        inventory.check_wipe(certain)


class SlowDisk(Fault):
    """Slow down a server's writes."""

    action: Literal["slow_disk"] = "slow_disk"
    latency: Duration = 0
    """Added to each write."""
    bandwidth: Bandwidth | None = None
    """The most that the disk writes."""

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        if not (self.latency or self.bandwidth):
            raise ValueError("slow_disk needs a latency or bandwidth above zero")
        return self

    roles = SERVERS
    sentence = "The disk of {nodes} slowed down"


class FailDisk(Fault):
    """Take a broker's log directory offline, with the replicas in it."""

    action: Literal["fail_disk"] = "fail_disk"
    dir: Name | None = None
    """One of the broker's log.dirs. The default is the first."""
    roles = ("broker",)
    sentence = "A log directory of {nodes} failed"

    def check(self, inventory: Inventory) -> None:
        check_log_dir(self.dir, self.target, self.action, inventory)


class FillDisk(Fault):
    """Let other files take the room on a broker's disk. A write that does not fit fails it."""

    action: Literal["fill_disk"] = "fill_disk"
    dir: Name | None = None
    """One of the broker's log.dirs. The default is all of them."""
    leave: Size = 0
    """How much room is left for the logs to grow into."""
    roles = ("broker",)
    sentence = "Other files filled the disk of {nodes}"

    def check(self, inventory: Inventory) -> None:
        check_log_dir(self.dir, self.target, self.action, inventory)


def check_log_dir(log_dir: str | None, target: Targets, action: str, inventory: Inventory) -> None:
    for name in inventory.check_targets(target, ("broker",), action):
        if log_dir not in (None, *(log_dirs := inventory.nodes[name].log_dirs)):
            raise InputError(f"dir: the log.dirs of {name} are {', '.join(log_dirs)}")


def _error_name(value: object) -> str:
    name = readers.name(value).upper()
    return "disconnect" if name == "DISCONNECT" else name


class FailRequests(Fault):
    """Answer matching requests to the target with an error. Hits are counted."""

    action: Literal["fail_requests"] = "fail_requests"
    api: Name | None = None
    """The kind of request, such as Produce. The default is every kind."""
    error: Annotated[str, BeforeValidator(_error_name)]
    """Kafka's name for the error, such as REQUEST_TIMED_OUT, or disconnect."""
    count: Count | None = None
    """Fail only this many requests. With neither count nor probability, all fail."""
    probability: Share | None = None
    """The chance that each request fails, in place of count."""
    topic: TopicName | None = None
    """Match only requests for this topic."""
    client: Name | None = None
    """Match only requests from this client."""
    after_write: Flag = False
    """Carry the request out, and only then report the error."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._refuse_both("count", "probability")
        return self

    @property
    def api_name(self) -> str | None:
        """As Kafka spells it."""
        return _APIS[self.api.lower()] if self.api else None

    roles = SERVERS
    sentence = "{nodes} began to fail requests with {fault.error}"

    def check(self, inventory: Inventory) -> None:
        super().check(inventory)
        if self.api is not None and self.api.lower() not in _APIS:
            hint = suggestion(self.api, _APIS.values()) or f"; try {listing(_APIS.values(), 99)}"
            raise InputError(f"api: there is no request called {self.api}{hint}")
        known = [error.name for error in Error if error] + ["disconnect"]
        if self.error not in known:
            raise InputError(f"error: {self.error} is not simulated{suggestion(self.error, known)}")
        if self.client is not None and self.client.startswith("client:"):
            inventory.candidates(self.client)
        elif (
            self.client is not None
            and self.client not in inventory.nodes
            and not inventory.real_clients
        ):
            hint = suggestion(self.client, inventory.nodes)
            raise InputError(f"client: there is no node {self.client}{hint}")
        if self.topic is not None:
            inventory.check_topic(self.topic)


AnyFault = Annotated[
    Crash
    | Stop
    | Freeze
    | Isolate
    | SlowNetwork
    | PowerLoss
    | WipeDisk
    | SlowDisk
    | FailDisk
    | FillDisk
    | FailRequests,
    Field(discriminator="action"),
]


class Heal(Change):
    """End one fault, the faults on a target or, with neither, all. A node that is down starts."""

    action: Literal["heal"] = "heal"
    fault: Index | None = None
    """The id of the fault."""
    target: Targets | None = None
    """The nodes whose faults end."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._refuse_both("fault", "target")
        return self

    def check(self, inventory: Inventory) -> None:
        inventory.check_targets(self.target or (), ANY_NODE, self.action)

    def summary(self) -> str:
        return ""
