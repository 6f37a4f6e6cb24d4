"""Keeps other web sites, and with a token other people, away from the service."""

import re
from hmac import compare_digest
from ipaddress import IPv6Address

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kafkasim.service.access import Access, host_name
from kafkasim.service.answers import refusal

_HOST = re.compile(
    r"(?:[\w.-]+|\[(?P<ipv6>[0-9a-f:.]+)\])(?::(?P<port>[0-9]{1,5}))?", re.ASCII | re.I
)
_LAST_PORT = 65535


def is_host(header: str) -> bool:
    """Whether it is a name or an address, with at most a port after it."""
    match = _HOST.fullmatch(header)
    if match is None or int(match["port"] or 0) > _LAST_PORT:
        return False
    try:
        IPv6Address(match["ipv6"] or "::")
    except ValueError:
        return False
    return True


class Guards:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, hosts, token = Headers(scope=scope), self._access.hosts, self._access.token
        host = headers.get("host", "")
        if "host" in headers and not is_host(host):
            detail = "must be a name or an address, with an optional numeric port"
            return refusal(403, f"Host: {host[:100]!r} {detail}")
        # A page can point its own name at this address, but it cannot choose the Host header.
        if hosts is not None and host_name(host) not in hosts:
            return refusal(403, f"Host: {host[:100]!r} is not expected; --allow-host adds a name")
        # A browser sends Origin with every write, even one that needs no preflight.
        origin = headers.get("origin")
        writes = scope["method"] not in ("GET", "HEAD", "OPTIONS")
        if writes and origin is not None and origin.partition("://")[2].lower() != host.lower():
            return refusal(403, f"Origin: a page from {origin[:100]!r} may not change anything")
        if token and f"{scope['path']}/".startswith("/api/"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            matches = compare_digest(given.strip().encode("latin-1"), token.encode())
            if scheme.lower() != "bearer" or not matches:
                detail = "Authorization: /api needs the service's token, as Bearer TOKEN"
                return refusal(401, detail, {"WWW-Authenticate": "Bearer"})
        return None
