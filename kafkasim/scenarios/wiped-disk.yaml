name: wiped-disk
description: >-
  The only in-sync replica returns with an empty disk and leads again, although unclean election is
  off. Its follower then discards every record. Cure: min.insync.replicas=2, which keeps that
  follower eligible to lead instead.
  --set topics.orders.config.min.insync.replicas=2
duration: 60s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 5, limit: 50}
timeline:
  - {at: 12s, action: stop, target: broker-2, duration: 30s, note: "The follower stops, holding all 50 records."}
  - at: 15s
    action: wipe_disk
    target: broker-1
    duration: 15s
    note: The leader dies, and its disk is replaced with an empty one.
  - at: 38s
    expect:
      partitions.orders/0.leader: 1
      partitions.orders/0.log_end_offset: 0
      partitions.orders/0.logs.2.log_end_offset: 50
    note: No replica is known to be safe, so the last known leader leads again, with nothing.
  - {at: 42s, note: "The follower returns with the only copy, which it will discard to match its leader."}
expect:
  records.lost: 50
  partitions.orders/0.isr: [1, 2]
  partitions.orders/0.logs.2.log_end_offset: 0
