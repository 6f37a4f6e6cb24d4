"""The faults."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from . import readers
from .base import Fault
from .fields import Bandwidth, Count, Duration, Flag, Name, Share
from .targets import Targets


class Crash(Fault):
    """Kill the process. The page cache survives, so no write is lost. Healing starts it again."""

    action: Literal["crash"] = "crash"


class Stop(Fault):
    """Stop gracefully: a broker hands over leadership, and a client closes as Kafka's does."""

    action: Literal["stop"] = "stop"


class Freeze(Fault):
    """Let nothing in the process run, as in a long garbage collection pause."""

    action: Literal["freeze"] = "freeze"


class Isolate(Fault):
    """Cut network links. Connections over them stall without being closed."""

    action: Literal["isolate"] = "isolate"
    from_: Targets | None = Field(default=None, alias="from")
    """The other end of the links. The default is every other node."""
    one_way: Flag = False
    """Cut only what the target sends."""


class SlowNetwork(Fault):
    """Degrade network links."""

    action: Literal["slow_network"] = "slow_network"
    from_: Targets | None = Field(default=None, alias="from")
    """The other end of the links. The default is every other node."""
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


class PowerLoss(Fault):
    """Cut the power: the host goes silent, and writes that were not flushed are gone."""

    action: Literal["power_loss"] = "power_loss"


class WipeDisk(Fault):
    """Crash a server, which returns with an empty disk."""

    action: Literal["wipe_disk"] = "wipe_disk"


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


class FailDisk(Fault):
    """Take a broker's log directory offline, with the replicas in it."""

    action: Literal["fail_disk"] = "fail_disk"
    dir: Name | None = None
    """One of the broker's log.dirs. The default is the first."""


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
    topic: Name | None = None
    """Match only requests for this topic."""
    client: Name | None = None
    """Match only requests from this client."""
    after_write: Flag = False
    """Carry the request out, and only then report the error."""

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        self._refuse_both("count", "probability")
        return self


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
    | FailRequests,
    Field(discriminator="action"),
]
