"""IncrementalAlterConfigs, for topics, brokers and groups."""

from kafkasim.gateway.apis.altering import alter_each
from kafkasim.gateway.exchange import Exchange, api
from kafkasim.gateway.wire import Struct


@api("IncrementalAlterConfigs", key=44, oldest=0, newest=1)
async def incremental_alter_configs(request: Struct, exchange: Exchange) -> Struct:
    return await alter_each(request, exchange, replaces=False)
