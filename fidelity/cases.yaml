# What is played on both sides.
#   scenario  a bundled one, or a file in scenarios/. The default is the case's name
#   set       overrides, as for --set. Most pin what Kafka would place at random
#   timer     the period, in seconds, of a broker's timer that decides the outcome
#   shows     the report fields that the published table quotes, at the end or at @SECONDS
#   differs   the fields that the design makes differ, and why

slow-consumer:
  set: ["topics.events={assignment: [[1, 2], [2, 1]]}"]
  shows: [consumers.consumer-1.processed]
idle-consumers:
  set: ["topics.events={assignment: [[1]]}"]
  shows: [consumers.consumer-1.processed, consumers.consumer-2.processed]
too-many-replicas: {}
redelivery:
  set: ["topics.events={assignment: [[1, 2, 3]]}"]
  shows: [groups.A.redelivered]
leader-crash:
  shows: [partitions.orders/0.leader, producers.app.latency_ms.max, records.lost]
quick-failover:
  scenario: quick-failover.yaml
  shows: [partitions.orders/0.leader, records.lost]
rolling-restart:
  set: ["topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 2, 1]]}"]
  shows: [producers.app.acked, records.lost]
gc-pause:
  shows: [producers.app.latency_ms.max, records.duplicated]
isolated-leader:
  shows: [records.lost]
isolated-leader-acks-all:
  scenario: isolated-leader
  set: [producers.app.config.acks=all]
  shows: [records.lost, producers.app.latency_ms.max]
not-enough-replicas:
  shows: [producers.app.errors]
unclean-election:
  shows: [partitions.orders/0.leader, records.lost]
eligible-leader:
  scenario: eligible-leader.yaml
  shows: [partitions.orders/0.elr@40, partitions.orders/0.leader, records.lost]
follower-restart:
  shows: [partitions.orders/0.elr@25, records.lost]
wiped-disk:
  shows: [records.lost]
controller-down:
  shows: [partitions.orders/0.leader@55, producers.app.latency_ms.max]
commits-without-controller:
  scenario: commits-without-controller.yaml
  shows: [groups.billing.committed@30]
quorum-failover:
  shows: [partitions.orders/0.leader, records.lost]
quorum-lost:
  shows: [partitions.orders/0.leader@65, producers.app.latency_ms.max]
retention-by-size:
  set: ["topics.clicks.partitions=null", "topics.clicks.replication_factor=null", "topics.clicks.assignment=[[1, 2], [2, 1]]"]
  timer: 10
  shows: [partitions.clicks/0.logs.1.log_start_offset, partitions.clicks/0.logs.1.size_bytes]
retention-by-time:
  timer: 5
  shows: [partitions.clicks/0.logs.1.log_start_offset@50, partitions.clicks/0.logs.1.size_bytes]
overtaken-by-retention:
  timer: 5
  shows: [groups.billing.skipped]
compaction:
  timer: 5
  shows: [consumers.early.processed, consumers.late.processed]
range:
  scenario: assignors.yaml
  shows: [consumers.worker-1.assignment]
round-robin:
  scenario: assignors.yaml
  set: [consumers.worker.config.partition.assignment.strategy=roundrobin, consumers.late.config.partition.assignment.strategy=roundrobin]
  shows: [consumers.worker-1.assignment]
eager-rebalance:
  shows: [consumers.fast.assignment@29, groups.app.redelivered]
cooperative-rebalance:
  shows: [consumers.fast.assignment@29, groups.app.redelivered]
static-membership:
  shows: [groups.dynamic.generation, groups.static.generation]
rebalance-loop:
  shows: [groups.worker.generation, groups.worker.redelivered]
offset-reset:
  shows: [groups.billing.skipped]
delivery-timeout:
  shows: [producers.app.errors]
acks-zero:
  shows: [records.lost]
zookeeper-controller-failover:
  set: ["topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2]]}"]
  shows: [controller.epoch, producers.app.latency_ms.max]
zookeeper-cut-off-leader:
  shows: [partitions.orders/0.leader, records.lost]
