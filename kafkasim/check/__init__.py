"""Kafka's guarantees, audited from a history that the model has no part in."""
