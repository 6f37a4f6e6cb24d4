name: transaction-coordinator-crash
description: The broker that coordinates a processor's transactions, and leads its output, dies.
duration: 40s
cluster: {brokers: 3}
topics:
  in: {assignment: [[2, 3, 1]]}
  out: {assignment: [[1, 3, 2]]}
  __consumer_offsets: {assignment: [[3, 2, 1]], config: {cleanup.policy: compact}}
  __transaction_state:
    assignment: [[1, 2, 3]]
    config: {cleanup.policy: compact, min.insync.replicas: 2}
producers:
  app: {topics: [in], rate: 5, limit: 150}
processors:
  copy: {topics: [in], output: out, commit_every: 10, config: {transactional.id: copy}}
consumers:
  audit: {topics: [out], config: {isolation.level: read_committed, auto.offset.reset: earliest}}
timeline:
  - {at: 12.9s, action: crash, target: broker-1}
