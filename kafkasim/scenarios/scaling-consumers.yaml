name: scaling-consumers
description: >-
  One consumer falls behind, four catch up, a fifth finds no partition, and then the group shrinks
  again. Members that join and leave gracefully commit first, so no record is processed twice.
duration: 100s
cluster: {brokers: 1}
topics:
  jobs: {partitions: 4}
producers:
  # These keys hash to partitions 0, 1, 2 and 3.
  app: {topics: [jobs], rate: 4, limit: 360, keys: [acme, alice, bob, frank]}
consumers:
  base: {topics: [jobs], group: workers, interval: 400ms, config: &config {auto.offset.reset: earliest, max.poll.records: 2}}
  extra: {topics: [jobs], group: workers, interval: 400ms, config: *config, instances: 2, start: 30s, stop: 70s}
  helper: {topics: [jobs], group: workers, interval: 400ms, config: *config, start: 30s}
  spare: {topics: [jobs], group: workers, interval: 400ms, config: *config, start: 60s, stop: 70s}
timeline:
  - at: 30s
    expect: {groups.workers.lag: {min: 52}}
  - at: 60s
    expect: {groups.workers.members: 4, groups.workers.processed: {min: 236}}
  - at: 68s
    expect: {groups.workers.members: 5, consumers.spare.assignment: []}
expect:
  groups.workers.members: 2
  groups.workers.processed: 360
  groups.workers.redelivered: 0
  groups.workers.lag: 0
  consumers.base.assignment: [jobs/0, jobs/1]
  consumers.spare.processed: 0
  findings: 0
lesson:
  theme: basics
  order: 8
  speed: 2
  captions:
    - while: {groups.workers.members: 1, groups.workers.lag: {min: 10}}
      text: One consumer is working alone, and its commit is {groups.workers.lag} records behind.
    - while: {groups.workers.members: 4, groups.workers.state: Stable}
      text: Four consumers have a partition each. The lag is {groups.workers.lag}.
    - while:
        groups.workers.members: 5
        groups.workers.state: Stable
        consumers.spare.assignment: []
      text: There are only four partitions, so the fifth consumer has nothing to do.
    - after: member_removed
      while: {groups.workers.members: 2, groups.workers.state: Stable}
      text: >-
        Two consumers remain. Records processed twice: {groups.workers.redelivered}.
