"""Puts the same questions to real Kafka and to kafkasim: default settings, and wire requests."""
