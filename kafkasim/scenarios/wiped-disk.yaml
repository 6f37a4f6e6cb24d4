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
  - {at: 12s, action: stop, target: broker-2, duration: 30s, note: "broker-2 stops, keeping its log."}
  - at: 15s
    action: wipe_disk
    target: broker-1
    duration: 15s
    note: broker-1 dies, and its disk is replaced with an empty one.
  - at: 38s
    expect:
      partitions.orders/0.logs.1.log_end_offset: 0
      partitions.orders/0.logs.2.log_end_offset: 50
expect:
  records.lost: 50
  partitions.orders/0.leader: 1
  partitions.orders/0.isr: [1, 2]
  partitions.orders/0.logs.2.log_end_offset: 0
lesson:
  theme: loss
  order: 5
  speed: 2
  captions:
    - after: {type: leader_elected, leader: 1, last_known_leader: true}
      while: {partitions.orders/0.leader: 1, partitions.orders/0.log_end_offset: 0}
      text: >-
        No replica is known to be whole, so Kafka falls back on the last known leader, whatever
        unclean.leader.election.enable says. It has nothing.
    - after: {type: broker_unfenced, broker: 1}
      while: {partitions.orders/0.leader: null, partitions.orders/0.elr: [2]}
      text: broker-1 is back, empty. broker-2 is eligible to lead, so the partition waits for it.
    - after: {type: log_truncated, node: broker-2}
      text: >-
        broker-2 returned with the only copy, and discarded it to match its leader. Records lost:
        {records.lost}.
    - after: {type: leader_elected, leader: 2}
      while: {partitions.orders/0.leader: 2, records.lost: 0}
      text: broker-2 leads, with all {partitions.orders/0.logs.2.log_end_offset} records.
