name: slow-disk
description: >-
  The leader's disk takes 200 ms for each write, and writes come faster than that, so requests
  queue. Cure: a longer linger.ms, which makes fewer and larger writes.
  --set producers.app.config.linger.ms=300
duration: 40s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 10}
timeline:
  - at: 5s
    action: slow_disk
    target: broker-1
    latency: 200ms
    expect: {producers.app.latency_ms.p50: {max: 20}}
    note: The disk now manages five writes a second, and the producer has been sending ten.
  - at: 20s
    expect: {records.pending: {min: 9, max: 13}}
    note: Five requests are in flight, and each waits behind four others. A write takes a second.
expect:
  records.failed: 0
  partitions.orders/0.isr: [1, 2, 3]
  producers.app.latency_ms.p50: {min: 1000, max: 1250}
