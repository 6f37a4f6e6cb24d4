name: zombie-processor
description: >-
  A processor is frozen with a transaction open, and its partition goes to another. They have
  different transactional ids, so it is the group's generation that fences it (KIP-447).
duration: 40s
cluster: {brokers: 3}
topics:
  in: {assignment: [[2, 3, 1]]}
  out: {assignment: [[1, 3, 2]]}
producers:
  app: {topics: [in], rate: 5, limit: 150}
processors:
  copy:
    topics: [in]
    output: out
    instances: 2
    commit_every: 25
    config: {transactional.id: copy, session.timeout.ms: 6000, heartbeat.interval.ms: 1000}
consumers:
  audit: {topics: [out], config: {isolation.level: read_committed, auto.offset.reset: earliest}}
timeline:
  - {at: 12.9s, action: freeze, target: copy-1, duration: 12s}
