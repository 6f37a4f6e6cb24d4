"""The `cluster` and `network` sections of a scenario."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from kafkasim.spec.inventory import NodeInfo
from kafkasim.spec.limits import MAX_BROKERS
from kafkasim.spec.reading import readers
from kafkasim.spec.reading.configs import BrokerSettings, ignored_in, lift_setting
from kafkasim.spec.reading.fields import (
    Bandwidth,
    Count,
    Duration,
    Index,
    Model,
    Name,
    default,
    default_duration,
)
from kafkasim.spec.reading.problems import FieldError, within
from kafkasim.spec.reading.units import read_bandwidth
from kafkasim.spec.topics import check_partition_limit
from kafkasim_protocol.names import ZOOKEEPER
from kafkasim_protocol.settings import broker_config, check_each
from kafkasim_protocol.settings.broker import check_mode


class BrokerSpec(Model):
    """A broker."""

    id: Index
    """Its node id. As a target it is broker-ID."""
    rack: Name | None = None
    """Its rack, the same as broker.rack. Replicas are spread over racks."""
    config: BrokerSettings = Field(default_factory=dict)
    """Broker settings that override the cluster's."""

    @model_validator(mode="before")
    @classmethod
    def _rack_from_config(cls, value: object) -> object:
        return lift_setting(value, "broker.rack", "rack")

    @model_validator(mode="after")
    def _check_config(self) -> Self:
        # Rules that span settings have to wait until these are merged with the cluster's.
        with within("config"):
            check_each("broker", self.config)
        return self

    def settings(self, cluster: Mapping[str, str]) -> dict[str, str]:
        """All that this broker is configured with: the cluster's settings, its own, its rack."""
        return {**cluster, **self.config, **({"broker.rack": self.rack} if self.rack else {})}

    def node_info(self, cluster: Mapping[str, str]) -> NodeInfo:
        return NodeInfo(
            "broker", rack=self.rack, log_dirs=broker_config(self.settings(cluster)).log_dirs
        )

    def ignored(self) -> list[str]:
        return ignored_in(self.config)


def _numbered(count: int) -> tuple[BrokerSpec, ...]:
    return tuple(BrokerSpec(id=number) for number in range(1, count + 1))


def _broker(value: object) -> BrokerSpec:
    bare_id = not isinstance(value, Mapping | BrokerSpec)
    return BrokerSpec.read({"id": value} if bare_id else value, None)


class ClusterSpec(Model):
    """The servers."""

    brokers: tuple[BrokerSpec, ...] = Field(default_factory=lambda: _numbered(3))
    """How many brokers, with ids from 1, or a list of them."""
    metadata: Annotated[
        Literal["kraft", "zookeeper"], BeforeValidator(readers.keyword("kraft", "zookeeper"))
    ] = "kraft"
    """Where the cluster's metadata is kept."""
    controllers: Count = 1
    """How many KRaft voters."""
    coordinator: Annotated[
        Literal["controller", "brokers"], BeforeValidator(readers.keyword("controller", "brokers"))
    ] = "controller"
    """Who coordinates groups: the controller, or as in Kafka the leaders of __consumer_offsets."""
    config: BrokerSettings = Field(default_factory=dict)
    """Broker settings for every server."""

    @field_validator("brokers", mode="before", json_schema_input_type=int | list[BrokerSpec])
    @classmethod
    def _read_brokers(cls, value: object) -> tuple[BrokerSpec, ...]:
        if not isinstance(value, list | tuple | Mapping):
            return _numbered(readers.integer(1, MAX_BROKERS)(value))
        if len(value) > MAX_BROKERS:
            raise ValueError(f"lists {len(value):,} brokers, past the limit of {MAX_BROKERS}")
        return readers.listed(_broker)(value)

    @model_validator(mode="after")
    def _check_cluster(self) -> Self:
        if self.metadata == "zookeeper" and self.controllers != 1:
            cause = "does not fit metadata: zookeeper, where one of the brokers is the controller"
            raise FieldError(("controllers",), cause)
        if self.controllers not in (1, 3, 5):
            raise FieldError(("controllers",), f"must be 1, 3 or 5, not {self.controllers}")
        with within("config"):
            check_mode(self.metadata, self.config)
            default_partitions = broker_config(self.config).num_partitions
            with within("num.partitions"):
                check_partition_limit(default_partitions)
        for index, broker in enumerate(self.brokers):
            if any(other.id == broker.id for other in self.brokers[:index]):
                raise FieldError(("brokers", index, "id"), f"broker {broker.id} is listed twice")
            with within("brokers", index, "config"):
                check_mode(self.metadata, broker.config)
                broker_config(broker.settings(self.config))
        return self

    def control_plane(self) -> dict[str, NodeInfo]:
        if self.metadata == "zookeeper":
            return {ZOOKEEPER: NodeInfo(ZOOKEEPER)}
        return {f"controller-{n}": NodeInfo("controller") for n in range(1, self.controllers + 1)}

    def to_data(self) -> dict[str, object]:
        data = super().to_data()
        if self.brokers == _numbered(len(self.brokers)):
            data.pop("brokers", None)
            return {"brokers": len(self.brokers)} | data
        return data

    def ignored(self) -> list[str]:
        return ignored_in(self.config)


class NetworkSpec(Model):
    """Each direction of every link."""

    latency: Duration = default_duration("0.5ms")
    """The delay, one way."""
    jitter: Duration = default_duration("0.1ms")
    """Random variation in that delay."""
    bandwidth: Bandwidth = default("125MB/s", read_bandwidth)
    """The most that a link carries."""
