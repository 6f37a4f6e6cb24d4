"""The actors of a simulated Kafka cluster, and the runtime they live in."""
