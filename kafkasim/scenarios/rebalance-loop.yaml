name: rebalance-loop
description: >-
  One poll's records take longer than max.poll.interval.ms, so every commit is refused and the work
  repeats for ever. Cure: take no more in one poll than fits in that interval.
  --set consumers.worker.config.max.poll.records=50
duration: 200s
cluster: {brokers: 1}
topics:
  jobs: {partitions: 1, replication_factor: 1}
producers:
  app: {topics: [jobs], rate: 1000, limit: 1000}
consumers:
  worker:
    topics: [jobs]
    start: 5s
    interval: 100ms
    config: {auto.offset.reset: earliest, max.poll.interval.ms: 10000, max.poll.records: 500}
timeline:
  - at: 5s
    note: The worker starts. One poll gives it 500 records, which is 50 s of work, and it has 10 s.
  - at: 25s
    expect: {groups.worker.members: 0}
    note: It has missed the deadline and left the group, but is still working through its records.
  - at: 70s
    expect: {groups.worker.lag: 1000, groups.worker.redelivered: {min: 1}}
    note: It finished, could not commit as a non-member, rejoined, and was given the same records.
expect:
  groups.worker.lag: 1000
  groups.worker.redelivered: {min: 1000}
  groups.worker.generation: {min: 5}
