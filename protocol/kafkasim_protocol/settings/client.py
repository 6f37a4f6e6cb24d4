"""The settings that producers and consumers share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from kafkasim_protocol.settings.names import Kind
from kafkasim_protocol.settings.values import integer, long, one_of, optional, parse_given


@dataclass(frozen=True)
class ClientConfig:
    """How any client connects, retries and refreshes its metadata."""

    profile: ClassVar[str] = "java"
    heeds_throttle_times: ClassVar[bool] = True  # KIP-219.

    client_id: Annotated[str | None, optional(str)] = None  # The default is its node's name.
    request_timeout_ms: Annotated[int, integer(0)] = 30_000
    retry_backoff_ms: Annotated[int, long(0)] = 100
    retry_backoff_max_ms: Annotated[int, long(0)] = 1000
    reconnect_backoff_ms: Annotated[int, long(0)] = 50
    reconnect_backoff_max_ms: Annotated[int, long(0)] = 1000
    connections_max_idle_ms: Annotated[int, long()] = 540_000
    metadata_max_age_ms: Annotated[int, long(0)] = 300_000
    metadata_recovery_strategy: Annotated[str, one_of("none", "rebootstrap")] = "rebootstrap"
    metadata_recovery_rebootstrap_trigger_ms: Annotated[int, long(0)] = 300_000
    socket_connection_setup_timeout_ms: Annotated[int, long(1)] = 10_000
    socket_connection_setup_timeout_max_ms: Annotated[int, long(1)] = 30_000


def parse_client(kind: Kind, config_class: type, values: Mapping[str, object]) -> dict[str, Any]:
    given = parse_given(kind, config_class, values)
    if "reconnect_backoff_ms" in given:
        # As in Kafka, a backoff given without its maximum does not grow.
        given.setdefault("reconnect_backoff_max_ms", given["reconnect_backoff_ms"])
    return given
