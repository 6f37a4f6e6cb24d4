"""Kafka's vocabulary: messages, error codes, record batches and settings. No I/O, no clock."""
