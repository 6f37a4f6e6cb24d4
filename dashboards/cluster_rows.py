"""The rows about the cluster: its health, nodes, partitions and disks."""

from dashboards.panels import Panel, States, graph, number, timeline, value_names
from dashboards.promql import TOPICS, node_state, per_second

PARTITION = "{{topic}}/{{partition}}"
RED_IF_ANY = ("green", 1, "red")
ORANGE_IF_ANY = ("green", 1, "orange")

NODE_STATES: States = {
    0: ("down", "red"),
    1: ("up", "green"),
    2: ("down", "red"),
    3: ("frozen", "light-blue"),
    4: ("down, fenced", "dark-red"),
    5: ("fenced", "orange"),
    6: ("down, fenced", "dark-red"),
    7: ("frozen, fenced", "dark-blue"),
}

# No red, which is kept for a partition with no leader.
BROKER_COLOURS = ["blue", "purple", "#2a9d8f", "yellow", "#c77dba", "#8d6e63"]
LEADERS: States = {-1: ("no leader", "red")} | {
    n: (f"broker-{n}", BROKER_COLOURS[(n - 1) % len(BROKER_COLOURS)]) for n in range(1, 13)
}


def health() -> list[Panel]:
    return [
        number(
            "Brokers down",
            "Brokers whose process is gone. Kafka notices only when their sessions expire.",
            {"down": 'sum(1 - kafkasim_node_up{role="broker"})'},
            colours=RED_IF_ANY,
        ),
        number(
            "Active controllers",
            "Should be 1. With none, leaders carry on but no new one can be elected.",
            {"active": "sum(kafka_controller_kafkacontroller_activecontrollercount)"},
            colours=("red", 1, "green"),
        ).no_value("none"),
        number(
            "Offline partitions",
            "Partitions with no leader. They can be neither written nor read.",
            {"offline": "sum(kafka_topic_partition_leader == bool -1)"},
            colours=RED_IF_ANY,
        ),
        number(
            "Under-replicated",
            "Partitions with a replica outside the in-sync set (ISR).",
            {"partitions": "sum(kafka_topic_partition_under_replicated_partition)"},
            colours=ORANGE_IF_ANY,
        ),
        number(
            "Under min ISR",
            "Partitions whose leader refuses acks=all writes, as too few replicas are in sync.",
            {"partitions": "sum(kafka_server_replicamanager_underminisrpartitioncount)"},
            colours=RED_IF_ANY,
        ),
        number(
            "Records lost",
            "Records that were acknowledged and are no longer in their partition.",
            {"lost": 'sum(kafkasim_records_harmed{outcome="lost"})'},
            colours=RED_IF_ANY,
        ),
        number(
            "Faults in force",
            "Faults that have not ended or been healed. The Faults panel below names them.",
            {"faults": "sum(kafkasim_fault_active)"},
            colours=ORANGE_IF_ANY,
        ).no_value("0"),
        number(
            "Records acked",
            "Records acknowledged to all producers, for each simulated second.",
            {"acked": per_second('kafkasim_records_total{outcome="acked"}')},
            unit="recps",
        ).no_value("-"),
        number(
            "Worst lag",
            "How far the slowest consumer group is behind, in simulated time.",
            {"lag": "max(kafkasim_group_lag_seconds)"},
            colours=("green", 30, "orange"),
            unit="s",
        ),
        number(
            "Violations",
            "Kafka guarantees that the simulator broke. Any is a bug in kafkasim.",
            {"violations": "sum(kafkasim_violations_total)"},
            colours=RED_IF_ANY,
        ),
        number(
            "Simulated time",
            "Time since the scenario began. The graphs' time axis is the wall clock.",
            {"time": "max(kafkasim_clock_seconds_total)"},
            unit="dthms",
        ),
        number(
            "Speed",
            "Simulated seconds for each real second, as reached.",
            {"speed": "max(kafkasim_clock_actual_speed * (1 - kafkasim_clock_paused))"},
            unit="suffix:x",
        )
        .decimals(2)
        .mappings([value_names({0: ("paused", "orange")})]),
    ]


def nodes() -> list[Panel]:
    return [
        timeline(
            "Brokers and controllers",
            "The time from 'down' to 'down, fenced' is how long the controller took to notice. "
            "A broker that is fenced while up is cut off or still starting.",
            {"{{node}}": node_state("broker|controller|zookeeper")},
            NODE_STATES,
            height=6,
        ),
        timeline(
            "Producers and consumers",
            "Whether each client's process is running.",
            {"{{node}}": node_state("producer|consumer|external")},
            NODE_STATES,
            height=6,
        ),
        timeline(
            "Who is in charge",
            "The active controller. Under ZooKeeper it is one of the brokers.",
            {"{{node}}": "max by (node) (kafkasim_controller_active)"},
            {0: ("standby", "transparent"), 1: ("in charge", "green")},
            height=4,
        ),
        timeline(
            "Controller epoch",
            "It rises with each new controller, and fences those before.",
            {"epoch": "max(kafkasim_controller_epoch)"},
            {n: (f"epoch {n}", BROKER_COLOURS[n % len(BROKER_COLOURS)]) for n in range(1, 25)},
            height=4,
        ),
        timeline(
            "Faults",
            "Each fault, for as long as it was in force.",
            {"{{action}} {{target}}": "max by (action, target) (kafkasim_fault_active)"},
            {1: ("in force", "orange")},
            height=4,
        ).no_value("No faults"),
        timeline(
            "Alerts",
            "The Prometheus alerts that fired.",
            {"{{alertname}}": 'max by (alertname) (ALERTS{alertstate="firing"})'},
            {1: ("firing", "red")},
            height=4,
        ).no_value("No alerts"),
    ]


def partitions() -> list[Panel]:
    return [
        timeline(
            "Leader",
            "The broker that the controller has as leader. A dead one leads until it is fenced.",
            {PARTITION: f"kafka_topic_partition_leader{{{TOPICS}}}"},
            LEADERS,
            height=9,
        ),
        timeline(
            "ISR",
            "How many of each partition's replicas are outside its in-sync set.",
            {
                PARTITION: f"kafka_topic_partition_replicas{{{TOPICS}}}"
                f" - kafka_topic_partition_in_sync_replica{{{TOPICS}}}"
            },
            {0: ("all in sync", "green"), 1: ("1 out", "orange"), 2: ("2 out", "red")},
            otherwise="dark-red",
            height=9,
        ),
        timeline(
            "Replicas in sync",
            "Which replicas are in the ISR. Pick a topic at the top to see fewer.",
            {PARTITION + " on {{node}}": f"kafkasim_partition_replica_in_sync{{{TOPICS}}}"},
            {0: ("out of sync", "red"), 1: ("in sync", "green")},
            width=24,
            height=10,
        ),
        graph(
            "Leaders on each broker",
            "As each broker believes. One that returns leads nothing until a preferred election.",
            {"{{node}}": "kafka_server_replicamanager_leadercount"},
            steps=True,
        ),
        graph(
            "Leader elections",
            "Elections so far. An unclean one picks an out-of-sync replica and can lose records.",
            {"{{type}}": "kafkasim_leader_elections_total"},
            steps=True,
        ),
        graph(
            "Partitions at risk",
            "Partitions short of replicas, from the mildest case to the worst.",
            {
                "under-replicated": (
                    f"sum(kafka_topic_partition_under_replicated_partition{{{TOPICS}}})"
                ),
                "at min ISR": f"sum(kafka_cluster_partition_atminisr{{{TOPICS}}})",
                "under min ISR": f"sum(kafka_cluster_partition_underminisr{{{TOPICS}}})",
                "offline": f"sum(kafka_topic_partition_leader{{{TOPICS}}} == bool -1)",
            },
            steps=True,
        ),
    ]


def disk() -> list[Panel]:
    size = f"kafka_log_log_size{{{TOPICS}}}"
    return [
        graph(
            "Log size on each broker",
            "Bytes in all its replicas. A drop is retention deleting a segment, or a truncation.",
            {"{{node}}": f"sum by (node) ({size})"},
            unit="bytes",
        ),
        graph(
            "Log size of each topic",
            "Bytes in one copy of the topic: the largest live replica of each partition.",
            {"{{topic}}": f"sum by (topic) (max by (topic, partition) ({size}))"},
            unit="bytes",
        ),
        graph(
            "Records retained",
            "High watermark minus log start offset, summed over the topic's partitions.",
            {
                "{{topic}}": f"sum by (topic) (kafka_topic_partition_current_offset{{{TOPICS}}}"
                f" - kafka_topic_partition_oldest_offset{{{TOPICS}}})"
            },
        ),
    ]


def simulator() -> list[Panel]:
    return [
        graph(
            "Clock speed",
            "The speed reached stays under the speed asked when the processor cannot keep up.",
            {"asked": "kafkasim_clock_speed", "reached": "kafkasim_clock_actual_speed"},
            unit="suffix:x",
        ),
        graph(
            "Bus messages",
            "Messages between all nodes, for each simulated second.",
            {"messages": per_second("kafkasim_bus_messages_total")},
            unit="mps",
        ),
        graph(
            "Bus bytes",
            "The size of those messages, for each simulated second.",
            {"bytes": per_second("kafkasim_bus_bytes_total")},
            unit="Bps",
        ),
    ]
