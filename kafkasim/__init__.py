"""A simulated Apache Kafka cluster."""
