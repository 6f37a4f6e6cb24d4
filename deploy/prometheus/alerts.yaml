# `for` and the ranges are wall-clock time. They are short, so that a brief fault shows.
# A rule that names a kafka_ metric also works on a real cluster, with kafka_exporter and Strimzi's
# JMX rules. Where it names a kafkasim_ one too, that is preferred, as it is exact.
groups:
  - name: cluster
    rules:
      - alert: KafkaBrokerDown
        # Whatever the job is called, a broker is a target that has had a broker's metrics.
        expr: >-
          kafkasim_node_up{role="broker"} == 0
          or on (node) (
            up == 0
            and on (job, instance) last_over_time(kafka_server_replicamanager_leadercount[6h])
            unless on () up{job="kafkasim"} == 0
          )
        for: 3s
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.node $labels.instance }} is down."

      - alert: KafkaNoActiveController
        # A dead controller exposes nothing, so there may be no zero to compare.
        expr: >-
          count(last_over_time(kafka_controller_kafkacontroller_activecontrollercount[6h]))
          unless sum(kafka_controller_kafkacontroller_activecontrollercount) > 0
          unless on () up{job="kafkasim"} == 0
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
        # The real kafka_exporter leaves out the leader of such a partition, where ours may say -1.
        expr: >-
          count by (topic) (
            kafka_topic_partition_leader == -1
            or (kafka_topic_partition_replicas unless kafka_topic_partition_leader)
          )
        for: 3s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }} has {{ $value }} partition(s) with no leader."

      - alert: KafkaUncleanLeaderElection
        expr: >-
          increase(kafkasim_leader_elections_total{type="unclean"}[1m]) > 0
          or (
            max(increase(kafka_controller_controllerstats_uncleanleaderelections_total[1m])) > 0
            unless on () kafkasim_leader_elections_total
          )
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
        # On a real cluster: its commit is short of where the partition ended 30 s ago.
        expr: >-
          kafkasim_group_lag_seconds > 30
          or (
            count by (consumergroup) (
              (kafka_consumergroup_current_offset >= 0)
              < ignoring (consumergroup) group_left kafka_topic_partition_current_offset offset 30s
            )
            unless on () kafkasim_group_lag_seconds
          )
        for: 5s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} is more than 30 seconds behind."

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
