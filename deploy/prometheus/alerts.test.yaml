# Run with `promtool test rules`. Each alert is seen both quiet and firing.
rule_files: [alerts.yaml]
evaluation_interval: 1s

tests:
  - name: a broker dies at 5s and returns at 15s; a stopped consumer is no broker
    interval: 1s
    input_series:
      - {series: 'kafkasim_node_up{node="broker-1",role="broker"}', values: 1x4 0x9 1x5}
      - {series: 'kafkasim_node_up{node="worker",role="consumer"}', values: 0x20}
      - series: kafka_topic_partition_under_replicated_partition{topic="orders",partition="0"}
        values: 0x4 1x9 0x5
      - series: kafka_topic_partition_under_replicated_partition{topic="orders",partition="1"}
        values: 0x4 1x9 0x5
    alert_rule_test:
      - {alertname: KafkaBrokerDown, eval_time: 7s}
      - alertname: KafkaBrokerDown
        eval_time: 8s
        exp_alerts:
          - exp_labels: {severity: warning, node: broker-1, role: broker}
            exp_annotations: {summary: broker-1 is down.}
      - {alertname: KafkaBrokerDown, eval_time: 15s}
      - {alertname: KafkaUnderReplicatedPartitions, eval_time: 7s}
      - alertname: KafkaUnderReplicatedPartitions
        eval_time: 8s
        exp_alerts:
          - exp_labels: {severity: warning, topic: orders}
            exp_annotations: {summary: orders has 2 under-replicated partition(s).}
      - {alertname: KafkaUnderReplicatedPartitions, eval_time: 15s}

  - name: the controller's series vanishes at 5s, and the whole simulator at 15s
    interval: 1s
    input_series:
      - {series: 'up{job="kafkasim"}', values: 1x14 0x10}
      - series: kafka_controller_kafkacontroller_activecontrollercount{node="controller-1"}
        values: 1x4 stale
    alert_rule_test:
      - {alertname: KafkaNoActiveController, eval_time: 7s}
      - alertname: KafkaNoActiveController
        eval_time: 8s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller is active, so no leader can be elected."}
      - {alertname: KafkaNoActiveController, eval_time: 20s}
      - {alertname: KafkasimDown, eval_time: 19s}
      - alertname: KafkasimDown
        eval_time: 20s
        exp_alerts:
          - exp_labels: {severity: critical, job: kafkasim}
            exp_annotations: {summary: Prometheus cannot scrape the simulator.}

  - name: a partition falls under min ISR, goes offline, and returns by an unclean election
    interval: 1s
    input_series:
      - series: kafka_cluster_partition_underminisr{topic="orders",partition="0",node="broker-1"}
        values: 0x4 1x4 stale
      - {series: 'kafka_topic_partition_leader{topic="orders",partition="0"}', values: 1x9 -1x9 2x70}
      - {series: 'kafkasim_leader_elections_total{type="clean"}', values: 0+1x90}
      - {series: 'kafkasim_leader_elections_total{type="unclean"}', values: 0x19 1x70}
      - {series: 'kafkasim_records_harmed{outcome="lost"}', values: 0x19 7x70}
      - {series: 'kafkasim_records_harmed{outcome="redelivered"}', values: 3x90}
    alert_rule_test:
      - {alertname: KafkaUnderMinIsr, eval_time: 7s}
      - alertname: KafkaUnderMinIsr
        eval_time: 8s
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations: {summary: orders has 1 partition(s) refusing acks=all writes.}
      - {alertname: KafkaOfflinePartitions, eval_time: 12s}
      - alertname: KafkaOfflinePartitions
        eval_time: 13s
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations: {summary: orders has 1 partition(s) with no leader.}
      - {alertname: KafkaUncleanLeaderElection, eval_time: 19s}
      - alertname: KafkaUncleanLeaderElection
        eval_time: 20s
        exp_alerts:
          - exp_labels: {severity: critical, type: unclean}
            exp_annotations:
              summary: An out-of-sync replica became a leader, which can lose records.
      - {alertname: KafkaUncleanLeaderElection, eval_time: 85s}
      - {alertname: KafkaRecordsLost, eval_time: 19s}
      - alertname: KafkaRecordsLost
        eval_time: 20s
        exp_alerts:
          - exp_labels: {severity: critical, outcome: lost}
            exp_annotations: {summary: 7 acknowledged record(s) are gone.}

  - name: a producer fails once; one group falls behind and keeps rebalancing, another does not
    interval: 1s
    input_series:
      - {series: 'kafkasim_records_total{producer="app",outcome="acked"}', values: 0+50x60}
      - {series: 'kafkasim_records_total{producer="app",outcome="failed"}', values: 0x9 4x50}
      - {series: 'kafkasim_group_lag_seconds{consumergroup="billing"}', values: 0+1x60}
      - {series: 'kafkasim_group_lag_seconds{consumergroup="audit"}', values: 5x60}
      - {series: 'kafkasim_group_rebalances_total{consumergroup="billing"}', values: 0x29 0+1x30}
      - {series: 'kafkasim_group_rebalances_total{consumergroup="audit"}', values: 0x29 2x30}
    alert_rule_test:
      - {alertname: KafkaProducerFailing, eval_time: 9s}
      - alertname: KafkaProducerFailing
        eval_time: 10s
        exp_alerts:
          - exp_labels: {severity: warning, producer: app}
            exp_annotations: {summary: app is giving up on records.}
      - {alertname: KafkaProducerFailing, eval_time: 45s}
      - {alertname: KafkaConsumerGroupBehind, eval_time: 35s}
      - alertname: KafkaConsumerGroupBehind
        eval_time: 36s
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing}
            exp_annotations: {summary: billing is more than 30 seconds behind.}
      - {alertname: KafkaConsumerGroupRebalancingOften, eval_time: 33s}
      - alertname: KafkaConsumerGroupRebalancingOften
        eval_time: 35s
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: billing}
            exp_annotations: {summary: billing keeps rebalancing.}

  - name: the simulator is saturated, then paused, and finds a violation
    interval: 1s
    input_series:
      - {series: kafkasim_clock_speed, values: 100x80}
      - {series: kafkasim_clock_actual_speed, values: 20x39 0x40}
      - {series: kafkasim_clock_paused, values: 0x39 1x40}
      - {series: kafkasim_violations_total, values: 0x9 1x70}
    alert_rule_test:
      - {alertname: KafkasimTooSlow, eval_time: 29s}
      - alertname: KafkasimTooSlow
        eval_time: 30s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The simulation runs at less than half the speed asked for.}
      - {alertname: KafkasimTooSlow, eval_time: 80s}
      - {alertname: KafkasimViolation, eval_time: 9s}
      - alertname: KafkasimViolation
        eval_time: 10s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The simulator broke one of Kafka's guarantees, which is a bug in kafkasim.

  - name: a real cluster, with no kafkasim_ metric, loses a broker and its controller at 40s
    interval: 1s
    input_series:
      - {series: 'up{job="kafka",instance="a:9404"}', values: 1x39 0x20}
      - {series: 'up{job="web",instance="b:80"}', values: 0x60}
      - series: kafka_server_replicamanager_leadercount{job="kafka",instance="a:9404"}
        values: 1x39 stale
      - series: kafka_controller_kafkacontroller_activecontrollercount{instance="c:9404"}
        values: 1x39 0x20
      - series: kafka_controller_controllerstats_uncleanleaderelections_total{instance="c:9404"}
        values: 0x54 1x5
      - {series: 'kafka_topic_partition_replicas{topic="orders",partition="0"}', values: 1x60}
      - {series: 'kafka_topic_partition_leader{topic="orders",partition="0"}', values: 1x39 stale}
      - {series: 'kafka_topic_partition_current_offset{topic="t",partition="0"}', values: 0+1x60}
      - series: kafka_consumergroup_current_offset{consumergroup="stuck",topic="t",partition="0"}
        values: 0+1x7 7x52
      - series: kafka_consumergroup_current_offset{consumergroup="fine",topic="t",partition="0"}
        values: 0x9 0+1x50
    alert_rule_test:
      - {alertname: KafkaBrokerDown, eval_time: 42s}
      - alertname: KafkaBrokerDown
        eval_time: 43s
        exp_alerts:
          - exp_labels: {severity: warning, job: kafka, instance: "a:9404"}
            exp_annotations: {summary: "a:9404 is down."}
      - {alertname: KafkaNoActiveController, eval_time: 42s}
      - alertname: KafkaNoActiveController
        eval_time: 43s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller is active, so no leader can be elected."}
      - {alertname: KafkaOfflinePartitions, eval_time: 42s}
      - alertname: KafkaOfflinePartitions
        eval_time: 43s
        exp_alerts:
          - exp_labels: {severity: critical, topic: orders}
            exp_annotations: {summary: orders has 1 partition(s) with no leader.}
      - {alertname: KafkaConsumerGroupBehind, eval_time: 42s}
      - alertname: KafkaConsumerGroupBehind
        eval_time: 43s
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: stuck}
            exp_annotations: {summary: stuck is more than 30 seconds behind.}
      - {alertname: KafkaUncleanLeaderElection, eval_time: 54s}
      - alertname: KafkaUncleanLeaderElection
        eval_time: 55s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: An out-of-sync replica became a leader, which can lose records.
