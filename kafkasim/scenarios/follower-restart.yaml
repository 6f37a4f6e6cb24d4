name: follower-restart
description: >-
  A follower restarts holding a committed record above its own high watermark, and then becomes
  leader. Before KIP-101 it cut its log to that watermark, and lost the record. It now goes by
  leader epochs, and keeps it.
duration: 70s
cluster: {brokers: 2, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], interval: 1s, limit: 10}
timeline:
  - at: 9.2s
    action: isolate
    target: broker-2
    from: broker-1
    duration: 35s
    expect:
      records.acked: 10
      partitions.orders/0.high_watermark: 10
      partitions.orders/0.logs.2.log_end_offset: 10
      partitions.orders/0.logs.2.high_watermark: 9
    note: The tenth record is committed. The follower has it, but is cut off before it hears so.
  - {at: 10s, action: stop, target: broker-2, duration: 2s, note: The follower restarts.}
  - at: 25s
    expect:
      brokers.2.fenced: false
      partitions.orders/0.leader: 1
      partitions.orders/0.elr: [2]
      partitions.orders/0.logs.2.log_end_offset: 10
      partitions.orders/0.logs.2.high_watermark: 9
    note: It is back, with a high watermark of 9. Kafka before 0.11 would have cut the tenth record.
  - at: 26s
    action: crash
    target: broker-1
    duration: 25s
    note: The leader dies before the follower has fetched anything from it again.
  - at: 38s
    expect: {partitions.orders/0.leader: 2, partitions.orders/0.log_end_offset: 10}
    note: broker-2 leads, with all ten records.
expect:
  records.lost: 0
  partitions.orders/0.isr: [1, 2]
  partitions.orders/0.high_watermark: 10
  partitions.orders/0.logs.1.log_end_offset: 10
