"""Kafka's client libraries, and what they share."""
