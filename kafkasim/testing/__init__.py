"""A cluster in a subprocess, for testing applications that use real Kafka clients."""

from kafkasim.testing.cluster import Cluster

__all__ = ["Cluster"]
