name: offset-reset
description: >-
  A new group has no committed offset, and by default starts at the end of the log. It never sees
  what came before, and its lag is zero. Cure: auto.offset.reset=earliest.
  --set consumers.billing.config.auto.offset.reset=earliest
duration: 40s
cluster: {brokers: 1}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], interval: 1s, limit: 30}
consumers:
  billing: {topics: [orders], start: 10.5s}
timeline:
  - {at: 10.5s, note: "The consumer starts late. A new group then waits 3 s for other members."}
  - at: 15.5s
    expect: {groups.billing.processed: 2, records.acked: 16}
    note: It began at offset 14, where the log ended when it got the partition.
expect:
  groups.billing.processed: 16
  groups.billing.skipped: 14
  groups.billing.lag: 0
