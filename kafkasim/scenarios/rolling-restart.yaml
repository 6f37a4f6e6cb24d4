name: rolling-restart
description: A broker that stops gracefully hands over first, so no write waits for a session to expire.
duration: 140s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {partitions: 6, replication_factor: 3}
producers:
  app: {topics: [orders], rate: 20, keys: 60, limit: 2400}
timeline:
  - at: 10s
    action: stop
    target: broker-1
    duration: 15s
    note: broker-1 hands over its leaderships, then exits.
  - at: 50s
    action: stop
    target: broker-2
    duration: 15s
    note: broker-1 is back in sync, so it is safe to stop the next.
  - at: 90s
    action: stop
    target: broker-3
    duration: 15s
    note: The last one. Two replicas have been in sync throughout.
expect:
  records.acked: 2400
  records.lost: 0
  records.duplicated: 0
  records.reordered: 0
  producers.app.latency_ms.max: {max: 4000}
  partitions.orders/0.isr: [1, 2, 3]
