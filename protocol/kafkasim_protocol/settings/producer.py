"""Producer settings, as the Java client has them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from kafkasim_protocol.settings.client import ClientConfig, parse_client
from kafkasim_protocol.settings.values import (
    INT_MAX,
    ConfigError,
    boolean,
    integer,
    long,
    one_of,
    optional,
    read_number,
)

MAX_IDEMPOTENT_IN_FLIGHT = 5
_LONGEST_ID = 32_000  # The protocol's longest string, less room for an instance's number.


def _acks(text: str) -> int:
    number = -1 if text.lower() == "all" else read_number(text)
    if number is None or number not in (-1, 0, 1):
        raise ValueError("must be all, -1, 0 or 1")
    return int(number)


def _partitioner(text: str) -> str:
    name = text.lower().removeprefix("org.apache.kafka.clients.producer.")
    if name not in ("roundrobinpartitioner", "roundrobin"):
        raise ValueError(
            "only RoundRobinPartitioner is simulated; leave it out for Kafka's built-in partitioner"
        )
    return "roundrobin"


def _transactional_id(text: str) -> str:
    if not text or len(text.encode()) > _LONGEST_ID:
        raise ValueError(f"must have 1 to {_LONGEST_ID:,} bytes")
    return text


@dataclass(frozen=True)
class ProducerConfig(ClientConfig):
    """A producer's settings. `enable_idempotence` says whether it is in effect."""

    acks: Annotated[int, _acks] = -1
    retries: Annotated[int, integer(0)] = INT_MAX
    linger_ms: Annotated[int, long(0)] = 5
    batch_size: Annotated[int, integer(0)] = 16_384
    compression_type: Annotated[str, one_of("none", "gzip", "snappy", "lz4", "zstd")] = "none"
    buffer_memory: Annotated[int, long(0)] = 33_554_432
    max_request_size: Annotated[int, integer(0)] = 1_048_576
    max_block_ms: Annotated[int, long(0)] = 60_000
    delivery_timeout_ms: Annotated[int, integer(0)] = 120_000
    max_in_flight_requests_per_connection: Annotated[int, integer(1)] = 5
    enable_idempotence: Annotated[bool, boolean] = True
    partitioner_class: Annotated[str | None, optional(_partitioner)] = None
    partitioner_ignore_keys: Annotated[bool, boolean] = False
    partitioner_adaptive_partitioning_enable: Annotated[bool, boolean] = True
    transactional_id: Annotated[str | None, _transactional_id] = None
    transaction_timeout_ms: Annotated[int, integer(1)] = 60_000


def producer_config(values: Mapping[str, object]) -> ProducerConfig:
    """Validate producer settings and fill in the defaults. Raises ConfigError."""
    config = ProducerConfig(**parse_client("producer", ProducerConfig, values))
    idempotent = _idempotent(config, explicit="enable.idempotence" in values)
    if config.transactional_id and not idempotent:
        cause = "needs idempotence: enable.idempotence=true, acks=all and retries above 0"
        raise ConfigError("transactional.id", cause)
    return replace(
        config,
        enable_idempotence=idempotent,
        delivery_timeout_ms=_delivery_timeout_ms(config, explicit="delivery.timeout.ms" in values),
    )


def _idempotent(config: ProducerConfig, *, explicit: bool) -> bool:
    """ProducerConfig.postProcessAndValidateIdempotenceConfigs.

    A conflict turns idempotence off in silence, unless it was asked for.
    """
    if not config.enable_idempotence:
        return False
    if explicit and config.retries == 0:
        raise ConfigError("retries", "must be above 0 when enable.idempotence is true")
    if explicit and config.acks != -1:
        raise ConfigError("acks", "must be all when enable.idempotence is true")
    # Kafka checks this even when acks or retries are about to turn idempotence off.
    if config.max_in_flight_requests_per_connection > MAX_IDEMPOTENT_IN_FLIGHT:
        raise ConfigError(
            "max.in.flight.requests.per.connection",
            f"must be at most {MAX_IDEMPOTENT_IN_FLIGHT} unless enable.idempotence is false",
        )
    return config.retries > 0 and config.acks == -1


def _delivery_timeout_ms(config: ProducerConfig, *, explicit: bool) -> int:
    """KafkaProducer.configureDeliveryTimeout, or a batch could expire during its first try."""
    least = min(config.linger_ms + config.request_timeout_ms, INT_MAX)
    if explicit and config.delivery_timeout_ms < least:
        raise ConfigError(
            "delivery.timeout.ms",
            f"must be at least linger.ms + request.timeout.ms, which is {least} "
            f"(got {config.delivery_timeout_ms})",
        )
    return max(config.delivery_timeout_ms, least)
