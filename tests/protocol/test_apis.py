from types import SimpleNamespace

import pytest

from kafkasim_protocol.messages.add_partitions_to_txn import AddPartitionsToTxnRequest
from kafkasim_protocol.messages.apis import REQUESTS, topics_named
from kafkasim_protocol.messages.write_txn_markers import WriteTxnMarkersRequest
from kafkasim_protocol.native import field_names

NAMING_A_TOPIC = {"topic": "t", "topics": ("t",), "partitions": (SimpleNamespace(partition="t/0"),)}
IN_ANOTHER_FORM = {
    AddPartitionsToTxnRequest: {"partitions": ("t/0",)},
    WriteTxnMarkersRequest: {"markers": (SimpleNamespace(partitions=("t/0",)),)},
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_with_a_field_for_topics_or_partitions_names_them(kind):
    naming = IN_ANOTHER_FORM.get(kind, NAMING_A_TOPIC)
    request = kind(*map(naming.get, field_names(kind)))
    assert topics_named(request) == (["t"] if naming.keys() & field_names(kind) else [])
