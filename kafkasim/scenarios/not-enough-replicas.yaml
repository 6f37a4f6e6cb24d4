name: not-enough-replicas
description: >-
  With two replicas and a minimum of two in sync, losing either one stops all writes. Cure: one more
  replica than the minimum.
  --set 'topics.orders.assignment=[[1,2,3]]'
duration: 40s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  app: {topics: [orders], interval: 2s, start: 15s, limit: 10, config: {retries: 3}}
timeline:
  - at: 5s
    action: stop
    target: broker-2
    note: The follower stops, which leaves one replica in sync.
  - at: 15s
    note: The producer starts. The leader is up, yet refuses every write.
expect:
  records.acked: 0
  producers.app.errors.NOT_ENOUGH_REPLICAS: 10
  partitions.orders/0.log_end_offset: 0
