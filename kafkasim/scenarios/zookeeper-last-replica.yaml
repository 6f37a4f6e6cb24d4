name: zookeeper-last-replica
description: >-
  The last in-sync replica loses power and returns without its unflushed records. Under ZooKeeper it
  is still trusted, so it leads and the others cut their logs to match, even with acks=all.
  Cure: KRaft's eligible leader replicas.
  --set cluster.metadata=kraft
duration: 120s
cluster: {brokers: 3, metadata: zookeeper, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 25, limit: 50}
timeline:
  - {at: 3s, action: stop, target: broker-3, duration: 90s, note: One follower stops.}
  - at: 4s
    action: isolate
    target: broker-2
    duration: 66s
    note: The other follower is cut off, holding all 50 records.
  - at: 27s
    action: power_loss
    target: broker-1
    duration: 25s
    expect: {records.acked: 50, partitions.orders/0.isr: [1], partitions.orders/0.elr: []}
    note: The leader is the last replica in sync, and loses power with nothing flushed.
  - at: 60s
    expect: {partitions.orders/0.leader: 1, partitions.orders/0.log_end_offset: 0}
    note: broker-1 is back, empty. It is still listed as in sync, so it leads.
expect:
  records.lost: 50
  partitions.orders/0.logs.2.log_end_offset: 0
  partitions.orders/0.isr: [1, 2, 3]
