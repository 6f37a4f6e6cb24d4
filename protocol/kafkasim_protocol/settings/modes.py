"""Broker settings that exist under only one kind of control plane."""

from collections.abc import Iterable

from kafkasim_protocol.settings.values import ConfigError

_ONLY_UNDER = {
    "kraft": (
        "controller.quorum.",
        "controller.listener.names",
        "metadata.log.",
        "process.roles",
        "broker.session.timeout.ms",
        "broker.heartbeat.interval.ms",
        "initial.broker.registration.timeout.ms",
    ),
    "zookeeper": ("zookeeper.", "leader.imbalance.per.broker.percentage"),
}
_SESSION_TIMEOUTS = {
    "kraft": "broker.session.timeout.ms",
    "zookeeper": "zookeeper.session.timeout.ms",
}


def mode_of(name: str) -> str | None:
    """The only kind of control plane that has this setting; None if both do."""
    return next((mode for mode, starts in _ONLY_UNDER.items() if name.startswith(starts)), None)


def check_mode(mode: str, names: Iterable[str]) -> None:
    (other,) = _ONLY_UNDER.keys() - {mode}
    for name in names:
        if mode_of(name) == other:
            hint = f"; use {_SESSION_TIMEOUTS[mode]}" if name == _SESSION_TIMEOUTS[other] else ""
            raise ConfigError(name, f"applies only with metadata: {other}, not {mode}{hint}")
