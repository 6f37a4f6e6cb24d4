"""Telling people and clients where a server listens."""


def reachable(address: str) -> str:
    """Loopback stands in for "every address", to which nobody can connect."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)


def with_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
