"""How targets are spelt, and so which names a client cannot take."""

import re
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import NAMES_SCHEMA

_RESERVED = re.compile(
    r"(broker|controller)-[0-9]+|brokers|controllers?|servers|clients|zookeeper|admin",
    re.IGNORECASE,
)


def _target(value: object) -> str:
    target = readers.name(value)
    selector, colon, argument = target.partition(":")
    if colon:
        return f"{selector.strip().lower()}:{argument.strip()}"
    return target.lower() if _RESERVED.fullmatch(target) else target


def check_client_name(name: str) -> None:
    """Refuse a name that a target could not tell from a server or a selector."""
    if _RESERVED.fullmatch(name):
        raise ValueError(f"a client cannot be called {name}: that name has a meaning as a target")
    if ":" in name:
        raise ValueError("a client's name cannot contain ':', which marks a selector")


Targets = Annotated[
    tuple[str, ...],
    BeforeValidator(readers.listed(_target, unique=True)),
    WithJsonSchema(NAMES_SCHEMA | {"examples": ["broker-2", "leader:orders/0"]}),
]
