"""One module for each API or small family. Importing it declares its versions."""

from kafkasim.gateway.apis import (
    commits,
    configs,
    fetch,
    group_admin,
    membership,
    metadata,
    offsets,
    produce,
    replicas,
    topics,
    versions,
)

__all__ = [
    "commits",
    "configs",
    "fetch",
    "group_admin",
    "membership",
    "metadata",
    "offsets",
    "produce",
    "replicas",
    "topics",
    "versions",
]
