"""JSON as the service writes it."""

import json


def to_json(content: object) -> bytes:
    """ASCII, so it is safe on a terminal."""
    return json.dumps(content, separators=(",", ":")).encode()
