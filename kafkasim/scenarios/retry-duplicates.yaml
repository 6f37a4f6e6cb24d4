name: retry-duplicates
description: >-
  A write succeeds but its reply says otherwise, so the producer sends it again. Cure: idempotence,
  with which the leader recognises a batch that it has already stored.
  --set producers.app.config.enable.idempotence=true
duration: 40s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], interval: 2s, limit: 15, config: {enable.idempotence: false}}
timeline:
  - at: 9s
    action: fail_requests
    target: broker-1
    api: Produce
    error: REQUEST_TIMED_OUT
    count: 3
    after_write: true
    note: The next three writes will be stored, and then answered with a timeout.
  - at: 11.5s
    expect: {records.acked: 6, partitions.orders/0.high_watermark: 9}
    note: The sixth record was acknowledged at the fourth attempt, and is in the log four times.
expect:
  records.acked: 15
  records.duplicated: 3
  partitions.orders/0.high_watermark: 18
