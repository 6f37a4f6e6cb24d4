"""ConsumerGroupHeartbeat, in order to refuse it."""

from kafkasim.gateway.exchange import Exchange, api, outcome
from kafkasim.gateway.wire import Struct
from kafkasim_protocol.errors import Error


@api("ConsumerGroupHeartbeat", key=68, oldest=0, newest=1)
async def consumer_group_heartbeat(request: Struct, exchange: Exchange) -> Struct:
    """Refused as by a Kafka that has it switched off. Were it unlisted, librdkafka would hang."""
    advice = "the KIP-848 protocol, which is not supported; use group.protocol=classic"
    exchange.warn(f"it asked for {advice}")
    return outcome(Error.UNSUPPORTED_VERSION, f"kafkasim was asked for {advice}")
