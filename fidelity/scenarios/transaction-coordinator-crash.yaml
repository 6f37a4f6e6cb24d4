name: transaction-coordinator-crash
description: The broker that coordinates a processor's transactions, and leads its output, dies.
duration: 30s
cluster: {brokers: 2, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  in: {assignment: [[2, 1]]}
  out: {assignment: [[1, 2]]}
  __consumer_offsets: {assignment: [[2, 1]], config: {cleanup.policy: compact}}
  __transaction_state: {assignment: [[1, 2]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [in], rate: 1, limit: 20}
processors:
  copy: {topics: [in], output: out, commit_every: 5, config: {transactional.id: copy}}
timeline:
  - {at: 12.7s, action: crash, target: broker-1}
