name: redelivery
description: >-
  A consumer dies five records past its last commit. Once its session expires, another repeats those
  five. Cure: commit after each record, which leaves at most the one in hand to repeat.
  --set consumers.first.commit_every=1
  --set consumers.second.commit_every=1
duration: 80s
cluster: {brokers: 3}
topics:
  events: {partitions: 1, replication_factor: 3}
producers:
  app: {topics: [events], rate: 10, limit: 25}
consumers:
  first: {topics: [events], group: A, interval: 100ms, commit_every: 10, config: {auto.offset.reset: earliest}}
  second: {topics: [events], group: A, interval: 100ms, commit_every: 10, config: {auto.offset.reset: earliest}}
timeline:
  - at: 20s
    action: crash
    target: first
    note: The consumer dies with 25 records processed and only 20 committed.
  - at: 60s
    expect: {groups.A.committed.events/0: 20, consumers.first.processed: 25, consumers.second.processed: 0}
    note: The dead member keeps its partition until its 45 s session expires.
expect:
  consumers.second.processed: 5
  groups.A.redelivered: 5
  groups.A.members: 1
