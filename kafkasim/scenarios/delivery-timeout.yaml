name: delivery-timeout
description: >-
  A producer retries for delivery.timeout.ms, two minutes by default, whatever retries says. In a
  longer outage the oldest records fail. Cure: a timeout that outlasts the outage.
  --set producers.app.config.delivery.timeout.ms=300000
duration: 180s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1]]}
producers:
  # The timeout applies to batches. Records this large fill one each.
  app: {topics: [orders], interval: 5s, record_size: 20kB, limit: 20}
timeline:
  - {at: 11s, action: crash, target: broker-1, duration: 150s, note: The only replica dies.}
  - at: 130s
    expect: {records.acked: 3, records.pending: 17, records.failed: 0}
    note: Nothing has failed yet. Seventeen records wait in the producer's buffer.
  - at: 136s
    expect: {records.failed: 1}
    note: The record sent at 15 s has run out of time. Another will follow every 5 s.
  - {at: 161s, note: "The broker returns, in time for the records sent from 45 s on."}
expect:
  producers.app.errors.DELIVERY_TIMEOUT: 6
  records.acked: 14
  records.lost: 0
