name: idle-consumers
description: >-
  With one partition, one of five brokers and one of three consumers do all the work. Cure: a
  partition for each consumer, and records spread over them.
  --set topics.events.partitions=3
  --set producers.producer.config.partitioner.class=RoundRobinPartitioner
duration: 300 ticks
cluster: {brokers: 5}
topics:
  events: {partitions: 1, replication_factor: 1}
producers:
  producer: {topics: [events], interval: 1 tick}
consumers:
  consumer-1: {topics: [events], group: A, interval: 1 tick, commit_every: 10, config: {auto.offset.reset: earliest}}
  consumer-2: {topics: [events], group: A, interval: 2 ticks, commit_every: 10, config: {auto.offset.reset: earliest}}
  consumer-3: {topics: [events], group: A, interval: 3 ticks, commit_every: 10, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 0s, note: "A partition is read by one member of a group, so two consumers will get nothing."}
  - {at: 150 ticks, note: "Four brokers and two consumers are still idle. Only more partitions would use them."}
expect:
  records.acked: 300
  consumers.consumer-1.assignment: [events/0]
  consumers.consumer-1.processed: {min: 290, max: 297}
  consumers.consumer-2.processed: 0
  consumers.consumer-3.processed: 0
  groups.A.members: 3
  groups.A.committed.events/0: 290
