from pydantic.alias_generators import to_snake

import kafkasim.gateway.apis  # noqa: F401
from kafkasim.gateway.exchange import APIS


def test_each_request_is_served_from_the_file_of_its_name():
    files = {api.name: api.handler.__module__.rpartition(".")[2] for api in APIS.values()}
    assert files["OffsetForLeaderEpoch"] == "offset_for_leader_epoch"
    assert files == {name: to_snake(name) for name in files}
