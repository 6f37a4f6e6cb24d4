"""The labels that say where a series comes from, as Kubernetes gives them to Strimzi's pods."""

from enum import StrEnum

from kafkasim_protocol.names import ZOOKEEPER


class Labels(StrEnum):
    PLAIN = "plain"
    STRIMZI = "strimzi"


_NAME = "kafkasim"  # Of the namespace, and of the Kafka resource in it.

STRIMZI_CLUSTER = {"namespace": _NAME, "strimzi_io_cluster": _NAME}


def _pod(pod: str, component: str, container: str) -> dict[str, str]:
    """What Strimzi's example PodMonitor leaves on a pod's series."""
    return STRIMZI_CLUSTER | {
        "strimzi_io_kind": "Kafka",
        "strimzi_io_name": f"{_NAME}-{component}",
        "kubernetes_pod_name": f"{_NAME}-{pod}",
        "pod": f"{_NAME}-{pod}",
        "container": container,
    }


STRIMZI_EXPORTER = _pod("kafka-exporter", "kafka-exporter", f"{_NAME}-kafka-exporter")


def strimzi_node(node: str) -> dict[str, str]:
    if node == ZOOKEEPER:
        return _pod("zookeeper-0", "zookeeper", "zookeeper")
    # Strimzi's example alerts know a broker by a node pool that is called kafka.
    return _pod(node.replace("broker", "kafka"), "kafka", "kafka")
