"""How targets are spelt, and so which names a client cannot take."""

import re
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from kafkasim.spec.reading import readers
from kafkasim.spec.reading.fields import NAMES_SCHEMA
from kafkasim_protocol.settings.values import quote

_RESERVED = re.compile(
    r"(broker|controller)-[0-9]+|brokers|controllers?|servers|clients|zookeeper|admin",
    re.IGNORECASE,
)


def _target(value: object) -> str:
    target = readers.name(value)
    selector, colon, argument = target.partition(":")
    if not colon:
        return target.lower() if _RESERVED.fullmatch(target) else target
    selector, argument = selector.strip().lower(), argument.strip()
    if selector in ("leader", "follower"):
        _check_topic_of(selector, argument)
    return f"{selector}:{argument}"


def _check_topic_of(selector: str, partition: str) -> None:
    items = readers.list_items(f"{selector}:{partition}")
    if items[1:] and "/" in items[0]:
        raise ValueError(f"{quote(partition)} is not a partition{readers.brackets_hint(items)}")
    if topic := partition.rpartition("/")[0]:
        readers.topic_name(topic)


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
