name: zombie-processor
description: >-
  A processor is frozen with a transaction open, and its partition goes to another. They have
  different transactional ids, so it is the group's generation that fences it (KIP-447).
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  in: {partitions: 1}
  out: {partitions: 1}
producers:
  app: {topics: [in], rate: 1, limit: 20}
processors:
  copy:
    topics: [in]
    output: out
    commit_every: 5
    config: {transactional.id: copy, session.timeout.ms: 6000, heartbeat.interval.ms: 1000}
  spare:
    topics: [in]
    output: out
    group: copy
    start: 4s
    commit_every: 5
    config: {transactional.id: spare, session.timeout.ms: 6000, heartbeat.interval.ms: 1000}
timeline:
  - {at: 11.7s, action: freeze, target: copy, duration: 12s}
