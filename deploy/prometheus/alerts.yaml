# `for` and the ranges are wall-clock time. They are short, so that a brief fault shows.
groups:
  - name: cluster
    rules:
      - alert: KafkaBrokerDown
        expr: kafkasim_node_up{role="broker"} == 0
        for: 3s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is down."

      - alert: KafkaNoActiveController
        # A dead controller exposes nothing, so there may be no zero to compare.
        expr: >-
          max(up{job="kafkasim"}) == 1
          unless sum(kafka_controller_kafkacontroller_activecontrollercount) > 0
        for: 3s
        labels: {severity: critical}
        annotations:
          summary: No controller is active, so no leader can be elected.

      - alert: KafkaUnderReplicatedPartitions
        expr: sum by (topic) (kafka_topic_partition_under_replicated_partition) > 0
        for: 3s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topic }} has {{ $value }} under-replicated partition(s)."

      - alert: KafkaUnderMinIsr
        expr: sum by (topic) (kafka_cluster_partition_underminisr) > 0
        for: 3s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }} has {{ $value }} partition(s) refusing acks=all writes."

      - alert: KafkaOfflinePartitions
        expr: count by (topic) (kafka_topic_partition_leader == -1)
        for: 3s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }} has {{ $value }} partition(s) with no leader."

      - alert: KafkaUncleanLeaderElection
        expr: increase(kafkasim_leader_elections_total{type="unclean"}[1m]) > 0
        labels: {severity: critical}
        annotations:
          summary: An out-of-sync replica became a leader, which can lose records.

  - name: clients
    rules:
      - alert: KafkaProducerFailing
        expr: sum by (producer) (increase(kafkasim_records_total{outcome="failed"}[30s])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.producer }} is giving up on records."

      - alert: KafkaConsumerGroupBehind
        expr: kafkasim_group_lag_seconds > 30
        for: 5s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} is more than 30 simulated seconds behind."

      - alert: KafkaConsumerGroupRebalancingOften
        expr: increase(kafkasim_group_rebalances_total[1m]) > 4
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} keeps rebalancing."

      - alert: KafkaRecordsLost
        expr: kafkasim_records_harmed{outcome="lost"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} acknowledged record(s) are gone."

  - name: simulator
    rules:
      - alert: KafkasimDown
        expr: up{job="kafkasim"} == 0
        for: 5s
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot scrape the simulator.

      - alert: KafkasimTooSlow
        expr: kafkasim_clock_actual_speed < kafkasim_clock_speed / 2 and kafkasim_clock_paused == 0
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: The simulation runs at less than half the speed asked for.

      - alert: KafkasimViolation
        expr: kafkasim_violations_total > 0
        labels: {severity: critical}
        annotations:
          summary: The simulator broke one of Kafka's guarantees, which is a bug in kafkasim.
