"""Carries a validation failure up to the top of the input, collecting its path."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pydantic import ValidationError

from kafkasim_protocol.settings import ConfigError
from kafkasim_protocol.settings.values import quote

FieldPath = tuple[str | int, ...]


class FieldError(ValueError):
    """A wrong field. `path` is relative to the value that is being validated."""

    def __init__(self, path: FieldPath, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        field = ".".join(str(part)[:300] for part in self.path)
        return f"{field}: {self.cause}" if field else self.cause


@contextmanager
def within(*path: str | int) -> Iterator[None]:
    """Turn any refusal in the block into a FieldError under `path`."""
    try:
        yield
    except ValueError as error:
        inner = _locate(error)
        raise FieldError(path + inner.path, inner.cause) from None


def _locate(error: ValueError) -> FieldError:
    if isinstance(error, FieldError):
        return error
    if isinstance(error, ConfigError):
        return FieldError((error.name,), error.cause)
    if not isinstance(error, ValidationError):
        return FieldError((), str(error))
    first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "value_error":
        inner = _locate(first["ctx"]["error"])
        return FieldError(first["loc"] + inner.path, inner.cause)
    return FieldError(first["loc"], "is required" if first["type"] == "missing" else first["msg"])


def wrong(wanted: str, value: object) -> ValueError:
    """The error for a value that is not what was wanted."""
    return ValueError(f"must be {wanted} (got {_show(value)})")


def _show(value: object) -> str:
    # Collections are not spelt out: they can be huge, and can hold a secret setting.
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    if value is None:
        return "nothing"
    return str(value).lower() if isinstance(value, bool) else quote(str(value))
