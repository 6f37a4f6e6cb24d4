"""Who may use the service. `guards.py` enforces it."""

from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def host_name(host: str) -> str:
    """A Host header, or a name, without its port and brackets."""
    host = host.strip().lower()
    if host.startswith("["):
        return host[1:].partition("]")[0]
    return host.partition(":")[0] if host.count(":") == 1 else host


@dataclass(frozen=True)
class Access:
    hosts: frozenset[str] | None = None  # None accepts any Host header.
    token: str | None = None

    @classmethod
    def on(cls, host: str, address: str, allowed: Iterable[str], token: str | None) -> "Access":
        """For a service that was told to listen on `host`, which is `address`."""
        names = set(map(host_name, allowed))
        if ip_address(address).is_loopback:
            names |= {host_name(host), address}
        return cls(frozenset({*names, *LOOPBACK_NAMES}) if names else None, token or None)
