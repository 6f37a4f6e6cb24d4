"""Consumer settings, as the Java client has them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from kafkasim_protocol.settings.client import ClientConfig, parse_client
from kafkasim_protocol.settings.values import (
    ConfigError,
    boolean,
    integer,
    items,
    one_of,
    optional,
    require_below,
)

_ASSIGNORS = {
    "range": "range",
    "rangeassignor": "range",
    "roundrobin": "roundrobin",
    "roundrobinassignor": "roundrobin",
    "cooperative-sticky": "cooperative-sticky",
    "cooperativestickyassignor": "cooperative-sticky",
}
# ConsumerConfig.checkUnsupportedConfigsPostProcess: what each protocol refuses, and what to use.
UNSUPPORTED = {
    "classic": {"group.remote.assignor": "partition.assignment.strategy"},
    "consumer": {
        "partition.assignment.strategy": "group.remote.assignor",
        "heartbeat.interval.ms": "the group's consumer.heartbeat.interval.ms",
        "session.timeout.ms": "the group's consumer.session.timeout.ms",
    },
}
_BY_DURATION = re.compile(
    r"by_duration:P(?=.)(?:(\d{1,15})D)?"
    r"(?:T(?=.)(?:(\d{1,15})H)?(?:(\d{1,15})M)?(?:(\d{1,15}(?:\.\d{0,9})?)S)?)?",
    re.ASCII | re.IGNORECASE,
)


def _assignors(text: str) -> tuple[str, ...]:
    package = "org.apache.kafka.clients.consumer."
    names = [name.removeprefix(package) for name in items(text.lower())]
    if not all(name in _ASSIGNORS for name in names):
        raise ValueError(
            "only RangeAssignor, RoundRobinAssignor and CooperativeStickyAssignor are simulated"
        )
    return tuple(dict.fromkeys(_ASSIGNORS[name] for name in names))


def _offset_reset(text: str) -> str:
    if text.lower() in ("earliest", "latest", "none"):
        return text.lower()
    if _BY_DURATION.fullmatch(text):
        return "by_duration:" + text.partition(":")[2].upper()
    raise ValueError(
        "must be earliest, latest, none, or an ISO 8601 duration such as by_duration:PT5M"
    )


def _instance_id(text: str) -> str:
    if text in (".", "..") or not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", text):
        raise ValueError("must be 1 to 249 letters, digits, '.', '_' or '-'")
    return text


@dataclass(frozen=True)
class ConsumerConfig(ClientConfig):
    """A consumer's settings. Assignors go by their protocol names."""

    session_timeout_ms: Annotated[int, integer(1)] = 45_000
    heartbeat_interval_ms: Annotated[int, integer(1)] = 3000
    max_poll_interval_ms: Annotated[int, integer(1)] = 300_000
    max_poll_records: Annotated[int, integer(1)] = 500
    fetch_min_bytes: Annotated[int, integer(0)] = 1
    fetch_max_wait_ms: Annotated[int, integer(0)] = 500
    fetch_max_bytes: Annotated[int, integer(0)] = 52_428_800
    max_partition_fetch_bytes: Annotated[int, integer(0)] = 1_048_576
    auto_offset_reset: Annotated[str, _offset_reset] = "latest"
    enable_auto_commit: Annotated[bool, boolean] = True
    auto_commit_interval_ms: Annotated[int, integer(0)] = 5000
    partition_assignment_strategy: Annotated[tuple[str, ...], _assignors] = (
        "range",
        "cooperative-sticky",
    )
    group_instance_id: Annotated[str | None, _instance_id] = None
    group_protocol: Annotated[str, one_of("classic", "consumer")] = "classic"
    group_remote_assignor: Annotated[str | None, optional(str)] = None
    client_rack: Annotated[str | None, optional(str)] = None
    allow_auto_create_topics: Annotated[bool, boolean] = True
    default_api_timeout_ms: Annotated[int, integer(0)] = 60_000
    isolation_level: Annotated[str, one_of("read_uncommitted", "read_committed")] = (
        "read_uncommitted"
    )

    @property
    def read_committed(self) -> bool:
        return self.isolation_level == "read_committed"

    @property
    def reset_duration_ms(self) -> int | None:
        """How far back `by_duration` goes; None for the other reset policies."""
        match = _BY_DURATION.fullmatch(self.auto_offset_reset)
        if match is None:
            return None
        days, hours, minutes, seconds = map(Decimal, match.groups("0"))
        return int((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000)


def consumer_config(values: Mapping[str, object]) -> ConsumerConfig:
    """Validate consumer settings and fill in the defaults. Raises ConfigError."""
    config = ConsumerConfig(**parse_client("consumer", ConsumerConfig, values))
    protocol = config.group_protocol
    for name, instead in UNSUPPORTED[protocol].items():
        if values.get(name, "") != "":
            raise ConfigError(
                name, f"cannot be set with the {protocol} group protocol; use {instead}"
            )
    require_below(config, "heartbeat.interval.ms", "session.timeout.ms", values)
    return config
