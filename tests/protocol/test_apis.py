from types import SimpleNamespace

import pytest

from kafkasim_protocol.messages.apis import REQUESTS, topics_named

NAMING_A_TOPIC = {"topic": "t", "topics": ("t",), "partitions": (SimpleNamespace(partition="t/0"),)}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_with_a_field_for_topics_or_partitions_names_them(kind):
    request = kind(*map(NAMING_A_TOPIC.get, kind._fields))
    assert topics_named(request) == (["t"] if NAMING_A_TOPIC.keys() & kind._fields else [])
