"""The clock, timers, links and sockets. No asyncio and no Kafka."""
