"""AlterConfigs, the older request, which replaces all of a resource's own settings."""

from kafkasim.gateway.apis.altering import SET, alter_each
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct


@api("AlterConfigs", key=33, oldest=0, newest=2)
async def alter_configs(request: Struct, exchange: Exchange) -> Struct:
    for resource in request["resources"]:
        for config in resource["configs"]:
            config["config_operation"] = SET
    return await alter_each(request, exchange, replaces=True)
