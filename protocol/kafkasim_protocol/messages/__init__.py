"""Requests and responses, under Kafka's names."""

from typing import Protocol, TypeVar

Response_co = TypeVar("Response_co", covariant=True)


class Request(Protocol[Response_co]):
    def refuse(self, error: int) -> Response_co:
        """The response that fails this whole request."""
