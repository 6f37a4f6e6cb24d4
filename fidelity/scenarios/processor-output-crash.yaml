description: The leader of a processor's output dies, and then its group's coordinator is stopped. Nothing is doubled.
duration: 50s
cluster:
  brokers: 3
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500, group.initial.rebalance.delay.ms: 0}
topics:
  in: {assignment: [[3]]}
  out: {assignment: [[1, 3]]}
  __transaction_state: {assignment: [[3, 2, 1]], config: {cleanup.policy: compact}}
  __consumer_offsets: {assignment: [[2, 3, 1]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [in], rate: 1, limit: 30}
processors:
  copy: {topics: [in], output: out, commit_every: 5, config: {transactional.id: copy}}
timeline:
  - {at: 11.5s, action: crash, target: broker-1}
  - {at: 22.5s, action: stop, target: broker-2}
