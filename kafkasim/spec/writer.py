"""Writes a scenario's data as YAML."""

from typing import Any

import yaml


def to_yaml(data: dict[str, Any]) -> str:
    return yaml.safe_dump(data, sort_keys=False, default_flow_style=None, width=100)
