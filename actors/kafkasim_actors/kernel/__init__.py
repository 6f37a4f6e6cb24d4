"""The clock, timers, links and sockets. No asyncio and no Kafka, so that it can be compiled."""
