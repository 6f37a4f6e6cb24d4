"""DescribeConfigs, for topics, brokers and groups."""

from kafkasim.gateway.apis.configs import ask_for_configs, resource_key, resource_of
from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import ApiError
from kafkasim_protocol.messages.describe_configs import DescribedConfig


@api("DescribeConfigs", key=32, oldest=1, newest=4)
async def describe_configs(request: Struct, exchange: Exchange) -> Struct:
    results = []
    distinct = {resource_key(resource): resource for resource in request["resources"]}
    for resource in distinct.values():
        try:
            configs = await ask_for_configs(resource_of(resource), exchange)
        except ApiError as error:
            results.append(resource | outcome(error.code, error.message))
            continue
        wanted = set(resource["configuration_keys"] or configs)
        entries = [
            _entry(c, request["include_synonyms"]) for n, c in configs.items() if n in wanted
        ]
        results.append(resource | {"configs": entries})
    return {"results": results}


def _entry(config: DescribedConfig, with_synonyms: bool) -> Struct:
    in_force = config.synonyms[0]
    return {
        "name": config.name,
        "value": in_force.value,
        "read_only": config.read_only,
        "config_source": in_force.source,
        "is_sensitive": in_force.value is None,
        "synonyms": [synonym._asdict() for synonym in config.synonyms if with_synonyms],
    }
