name: last-replica-standing
description: >-
  The last in-sync replica loses power and returns without its unflushed records. Before KIP-966 it
  led again, and the others cut their logs to match. Now the controller waits for an eligible leader
  replica, and nothing is lost.
duration: 80s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 5, limit: 50}
timeline:
  - {at: 3s, action: stop, target: broker-3, duration: 60s, note: "One follower stops, and two replicas carry on."}
  - at: 11s
    action: isolate
    target: broker-2
    duration: 34s
    note: The other follower is cut off, holding all 50 records.
  - at: 23s
    action: power_loss
    target: broker-1
    duration: 12s
    expect: {records.acked: 50, partitions.orders/0.isr: [1], partitions.orders/0.elr: [2]}
    note: The leader is the last replica in sync, and loses power with nothing flushed.
  - at: 42s
    expect:
      brokers.1.fenced: false
      partitions.orders/0.logs.1.log_end_offset: 0
      partitions.orders/0.isr: []
      partitions.orders/0.elr: [2]
      brokers.1.leaders: 0
    note: broker-1 is back, empty. Its shutdown was unclean, so the partition waits for broker-2.
  - at: 62s
    expect: {partitions.orders/0.leader: 2, partitions.orders/0.logs.1.log_end_offset: 50}
    note: broker-2 has returned and leads, and broker-1 has copied the records back from it.
expect:
  records.lost: 0
  partitions.orders/0.high_watermark: 50
  partitions.orders/0.isr: [1, 2, 3]
