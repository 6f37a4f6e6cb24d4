name: overtaken-by-retention
description: >-
  Retention does not wait for consumers. One that is away for longer than retention.ms finds its
  offset gone, and jumps ahead. Cure: retention that outlasts the longest outage.
  --set topics.orders.config.retention.ms=120000
duration: 90s
cluster: {brokers: 1, config: {log.retention.check.interval.ms: 5000}}
topics:
  orders: {partitions: 1, config: {segment.ms: 10500, retention.ms: 20000}}
producers:
  app: {topics: [orders], interval: 1s, limit: 80}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
timeline:
  - {at: 10.5s, action: stop, target: billing, duration: 57s, note: The consumer commits offset 11 and closes.}
  - at: 70s
    expect: {groups.billing.committed.orders/0: 11, partitions.orders/0.log_start_offset: 44}
    note: Four segments have expired, and the log now starts at offset 44.
  - at: 76s
    expect: {groups.billing.skipped: 33}
    note: The consumer is back. Offset 11 was out of range, so it went to the earliest that is left.
expect:
  records.lost: 0
  groups.billing.skipped: 33
  groups.billing.processed: 47
  groups.billing.lag: 0
