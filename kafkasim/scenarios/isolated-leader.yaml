name: isolated-leader
description: >-
  A leader cut off from the cluster, but not from its clients, keeps acknowledging acks=1 writes. It
  discards them all when it returns. Cure: acks=all, which such a leader can never satisfy.
  --set producers.app.config.acks=all
duration: 100s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 100, limit: 9000, config: {acks: 1}}
timeline:
  - at: 20s
    action: isolate
    target: broker-1
    from: servers
    duration: 30s
    note: The leader loses the other servers, but the producer can still reach it.
  - at: 35s
    expect: {partitions.orders/0.leader: 2, records.acked: {min: 3490}}
    note: broker-2 is the leader now. Nobody can tell broker-1, which goes on acknowledging writes.
  - at: 50s
    note: The link returns. broker-1 will learn that it was deposed, and cut its log to match broker-2's.
expect:
  records.failed: 0
  records.lost: {min: 2900, max: 5000}
  partitions.orders/0.leader: 2
  partitions.orders/0.isr: [1, 2, 3]
