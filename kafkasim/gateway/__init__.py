"""Lets real Kafka clients connect. An adapter onto the bus: it holds none of Kafka's rules."""
