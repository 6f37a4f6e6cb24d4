name: gc-pause
description: >-
  A long pause deposes a leader. Its connections stay open, so the producer waits out
  request.timeout.ms before it looks for the new one. Nothing is lost. Cure: a shorter timeout in the
  producer.
  --set producers.app.config.request.timeout.ms=5000
duration: 70s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 5, limit: 300}
timeline:
  - {at: 10.1s, action: freeze, target: broker-1, duration: 40s, note: "The leader pauses, and its heartbeats stop."}
  - at: 22s
    expect: {partitions.orders/0.leader: 2, brokers.1.fenced: true, records.acked: 51}
    note: It has been fenced and broker-2 leads, but the producer still waits for a reply from broker-1.
  - at: 49s
    expect: {records.pending: {max: 1}}
    note: The producer gave up after 30 s, found the new leader, and has caught up.
  - at: 50.1s
    note: broker-1 wakes, believing that it leads. No follower fetches from it, so it can commit nothing.
expect:
  records.acked: 300
  records.lost: 0
  records.duplicated: 0
  producers.app.latency_ms.max: {min: 30000, max: 39000}
  partitions.orders/0.leader: 2
  partitions.orders/0.isr: [1, 2, 3]
