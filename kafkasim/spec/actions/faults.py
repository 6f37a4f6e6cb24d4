"""The faults."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kafkasim.errors import InputError, listing, suggestion
from kafkasim.spec.actions.base import Fault, Undo
from kafkasim.spec.inventory import ANY_NODE, SERVERS, Inventory
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import Bandwidth, Count, Duration, Flag, Name, Share
from kafkasim.spec.reading.targets import Targets
from kafkasim_actors.kernel.link import Impairment
from kafkasim_actors.runtime.disk import Slowdown
from kafkasim_actors.runtime.request_faults import RequestFault
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.apis import API_NAMES

if TYPE_CHECKING:
    from kafkasim.world.faults import ActiveFault
    from kafkasim.world.host import AnyHost
    from kafkasim.world.world import World

_APIS = {name.lower(): name for name in API_NAMES}


def _let_start(hosts: list[AnyHost]) -> None:
    for host in hosts:
        host.held_down -= 1
        host.gave_up = False
        host.reconcile()


def _impair(world: World, impairment: Impairment) -> Undo:
    world.bus.impair(impairment)
    return lambda healed: world.bus.repair(impairment, [host.name for host in healed])


class Crash(Fault):
    """Kill the process. The page cache survives, so no write is lost. Healing starts it again."""

    action: Literal["crash"] = "crash"
    sentence = "{nodes} {was} killed"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        for host in hosts:
            host.held_down += 1
            host.kill("crashed")
        return _let_start


class Stop(Fault):
    """Stop gracefully: a broker hands over leadership, and a client closes as Kafka's does."""

    action: Literal["stop"] = "stop"
    sentence = "{nodes} {was} told to stop"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        for host in hosts:
            host.held_down += 1
            host.terminate()
        return _let_start


class Freeze(Fault):
    """Let nothing in the process run, as in a long garbage collection pause."""

    action: Literal["freeze"] = "freeze"
    sentence = "{nodes} froze"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        def hold(hosts: list[AnyHost], change: int) -> None:
            for host in hosts:
                host.held_frozen += change
                host.reconcile()

        hold(hosts, 1)
        return lambda healed: hold(healed, -1)


class NetworkFault(Fault):
    from_: Targets | None = Field(default=None, alias="from")
    """The other end of the links. The default is every other node."""

    def check(self, cast: Inventory) -> None:
        super().check(cast)
        cast.check_targets(self.from_ or (), ANY_NODE, self.action)

    def _ends(self, world: World, hosts: list[AnyHost]) -> tuple[set[str], frozenset[str] | None]:
        others = frozenset(host.name for host in world.resolve(self.from_ or ()))
        return {host.name for host in hosts}, others or None


class Isolate(NetworkFault):
    """Cut network links. Connections over them stall without being closed."""

    action: Literal["isolate"] = "isolate"
    one_way: Flag = False
    """Cut only what the target sends."""
    sentence = "{nodes} {was} cut off from {others}"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        return _impair(world, Impairment(*self._ends(world, hosts), self.one_way, cut=True))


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

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        impairment = Impairment(
            *self._ends(world, hosts),
            even_among_targets=True,
            latency=self.latency,
            jitter=self.jitter,
            loss=self.loss,
            bandwidth=self.bandwidth,
        )
        return _impair(world, impairment)


class PowerLoss(Fault):
    """Cut the power: the host goes silent, and writes that were not flushed are gone."""

    action: Literal["power_loss"] = "power_loss"
    sentence = "{nodes} lost power"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        names = {host.name for host in hosts}
        reconnect = _impair(world, Impairment(names, even_among_targets=True, cut=True))
        for host in hosts:
            host.held_down += 1
            host.kill("went dark", silently=True)
            host.node.disk.lose_power()

        def lift(healed: list[AnyHost]) -> None:
            reconnect(healed)
            _let_start(healed)

        return lift


class WipeDisk(Fault):
    """Crash a broker, which returns with an empty disk."""

    action: Literal["wipe_disk"] = "wipe_disk"
    roles = ("broker",)
    sentence = "{nodes} crashed and lost every log"

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        for host in hosts:
            host.held_down += 1
            host.kill("crashed")
            host.node.disk.wipe()
        return _let_start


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

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        slowdown = Slowdown(self.latency, self.bandwidth)
        for host in hosts:
            host.node.disk.slowdowns.append(slowdown)

        def lift(healed: list[AnyHost]) -> None:
            for host in healed:
                host.node.disk.end_slowdown(slowdown)

        return lift


class FailDisk(Fault):
    """Take a broker's log directory offline, with the replicas in it."""

    action: Literal["fail_disk"] = "fail_disk"
    dir: Name | None = None
    """One of the broker's log.dirs. The default is the first."""
    roles = ("broker",)
    sentence = "A log directory of {nodes} failed"

    def check(self, cast: Inventory) -> None:
        for name in cast.check_targets(self.target, self.roles, self.action):
            if self.dir not in (None, *(log_dirs := cast.parts[name].log_dirs)):
                raise InputError(f"dir: the log.dirs of {name} are {', '.join(log_dirs)}")

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        for host in hosts:
            host.node.disk.failed.append(self.dir or host.part.log_dirs[0])
            host.tell(lambda broker: broker.on_disk_failure())

        def lift(healed: list[AnyHost]) -> None:
            for host in healed:
                host.node.disk.failed.remove(self.dir or host.part.log_dirs[0])
                host.restart()  # Kafka takes a directory back only at start-up.

        return lift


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

    roles = SERVERS
    sentence = "{nodes} began to fail requests with {fault.error}"

    def check(self, cast: Inventory) -> None:
        super().check(cast)
        if self.api is not None and self.api.lower() not in _APIS:
            hint = suggestion(self.api, _APIS.values()) or f"; try {listing(_APIS.values(), 99)}"
            raise InputError(f"api: there is no request called {self.api}{hint}")
        known = [error.name for error in Error if error] + ["disconnect"]
        if self.error not in known:
            raise InputError(f"error: {self.error} is not simulated{suggestion(self.error, known)}")
        if self.client is not None and self.client.startswith("client:"):
            cast.candidates(self.client)
        elif self.client is not None and self.client not in cast.parts and not cast.real_clients:
            hint = suggestion(self.client, cast.parts)
            raise InputError(f"client: there is no node {self.client}{hint}")
        if self.topic is not None:
            cast.check_topic(self.topic)

    def impose(self, world: World, hosts: list[AnyHost], fault: ActiveFault) -> Undo:
        rule = RequestFault(
            _APIS[self.api.lower()] if self.api else None,
            None if self.error == "disconnect" else Error[self.error],
            self.count,
            self.probability,
            self.topic,
            self.client and self.client.removeprefix("client:"),
            self.after_write,
            Random(f"{world.bus.seed}/fault/{fault.id}"),
        )
        fault.hits = lambda: rule.hits
        for host in hosts:
            host.node.request_faults.append(rule)

        def lift(healed: list[AnyHost]) -> None:
            for host in healed:
                host.node.request_faults.remove(rule)

        return lift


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
