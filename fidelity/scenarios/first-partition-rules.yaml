description: The controller caps every partition's minimum ISR by the replicas of partition 0, and keeps its ELR by that.
duration: 20s
cluster: {brokers: 3, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[1, 2, 3], [1, 2, 3]], config: {min.insync.replicas: 3}}
  audit: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 3}}
timeline:
  - {at: 3s, action: reassign, partition: orders/0, replicas: [1, 2]}
  - {at: 6s, action: stop, target: broker-3}
