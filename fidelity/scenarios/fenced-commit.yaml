description: >-
  Two consumers are in the middle of a long poll when others start with their instance ids. The one
  that learns of it from a commit dies at once. The one that learns from a heartbeat works through
  the records that it holds, and each of its commits fails.
duration: 40s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], rate: 20, limit: 8}
consumers:
  committer: &committer
    topics: [orders]
    group: billing
    start: 3s
    interval: 4s
    commit_every: 1
    config: {group.instance.id: one, auto.offset.reset: earliest, heartbeat.interval.ms: 15000}
  beater: &beater
    <<: *committer
    group: audit
    config: {group.instance.id: one, auto.offset.reset: earliest, heartbeat.interval.ms: 1000}
  new-committer: {<<: *committer, start: 8s}
  new-beater: {<<: *beater, start: 8s}
