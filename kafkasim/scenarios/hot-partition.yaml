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
  - at: 30s
    expect: {groups.worker.lag: {min: 90, max: 96}}
expect:
  partitions.orders/0.high_watermark: 300
  partitions.orders/1.high_watermark: 60
  consumers.worker-1.processed: {min: 131, max: 135}  # From 6 s: late joiners extend the first wait.
  consumers.worker-2.processed: {min: 59, max: 60}
  groups.worker.lag: {min: 165, max: 173}
  findings.0.kind: lagging
  findings.0.partition: orders/0
lesson:
  theme: producers
  order: 4
  captions:
    - while:
        consumers.worker-1.assignment: [orders/0]
        groups.worker.lag: {min: 60}
        partitions.orders/0.high_watermark: {min: 70}
      text: >-
        orders/0 has had {partitions.orders/0.high_watermark} records and orders/1 has had
        {partitions.orders/1.high_watermark}. The group is {groups.worker.lag} behind, and more
        workers would not help, as a key has one partition.
    - while: {groups.worker.processed: {min: 100}, groups.worker.lag: {max: 10}}
      text: >-
        The workers keep up. orders/0 has had {partitions.orders/0.high_watermark} records and
        orders/1 has had {partitions.orders/1.high_watermark}.
