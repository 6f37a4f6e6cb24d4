name: slow-consumer
description: >-
  One record arrives each tick and one is processed every three, so lag grows by two every three
  ticks. Cure: more consumers, and a partition for each.
  --set topics.events.partitions=4
  --set consumers.consumer-1.instances=4
duration: 300 ticks
cluster: {brokers: 2}
topics:
  events: {partitions: 2, replication_factor: 2}
producers:
  producer: {topics: [events], interval: 1 tick, config: {partitioner.class: RoundRobinPartitioner}}
consumers:
  consumer-1:
    topics: [events]
    group: A
    interval: 3 ticks
    commit_every: 1
    config: {auto.offset.reset: earliest, max.poll.records: 1}
expect:
  records.acked: 300
  records.lost: 0
  partitions.events/0.isr: [1, 2]
  partitions.events/0.high_watermark: 150
  partitions.events/1.high_watermark: 150
  groups.A.processed: {min: 96, max: 99}
  groups.A.lag: {min: 201, max: 205}
  groups.A.redelivered: 0
  findings.0.kind: lagging
lesson:
  theme: basics
  order: 2
  speed: 5
  captions:
    - after: partitions_assigned
      while: {groups.A.members: 1, groups.A.lag: {max: 19}}
      text: >-
        One consumer reads every partition. It has processed {groups.A.processed} of
        {records.acked} records.
    - while: {groups.A.members: 1, groups.A.lag: {min: 20}}
      text: >-
        The consumer is {groups.A.lag} records behind. The oldest of them has waited
        {groups.A.lag_seconds} s.
    - after: partitions_assigned
      while: {groups.A.members: {min: 2}}
      text: >-
        {groups.A.members} consumers share the work, and the group's lag is {groups.A.lag}.
