name: hot-partition
description: >-
  One key has most of the traffic, so one consumer falls behind while the group as a whole has room
  to spare. Cure: spread records without regard to their keys, if each key's order does not matter.
  --set producers.app.config.partitioner.class=RoundRobinPartitioner
duration: 60s
cluster: {brokers: 2}
topics:
  orders: {partitions: 4}
producers:
  # acme hashes to partition 0, and the others to 1, 2 and 3.
  app: {topics: [orders], rate: 8, keys: [acme, acme, acme, acme, acme, alice, bob, frank]}
consumers:
  worker: {topics: [orders], instances: 4, interval: 400ms, commit_every: 1, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 0s, note: "Eight records arrive each second, and four workers can do ten. But five are acme's."}
  - at: 30s
    expect: {groups.worker.lag: {min: 90, max: 96}}
    note: worker-1 is about 90 records behind. More workers would not help, as a key has one partition.
expect:
  partitions.orders/0.high_watermark: 300
  partitions.orders/1.high_watermark: 60
  consumers.worker-1.processed: {min: 131, max: 135}  # From 6 s: late joiners extend the first wait.
  consumers.worker-2.processed: {min: 59, max: 60}
  groups.worker.lag: {min: 165, max: 173}
