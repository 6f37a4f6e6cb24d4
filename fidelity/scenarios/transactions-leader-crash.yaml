description: The leader of a partition dies in the middle of a transaction, which commits once another leads.
duration: 40s
cluster:
  brokers: 3
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500, group.initial.rebalance.delay.ms: 0}
topics:
  payments: {assignment: [[1, 2, 3]]}
  __transaction_state: {assignment: [[2, 3, 1]], config: {cleanup.policy: compact}}
  __consumer_offsets: {assignment: [[3, 2, 1]], config: {cleanup.policy: compact}}
producers:
  payer: {topics: [payments], rate: 1, limit: 25, transaction_records: 5, config: {transactional.id: payer}}
consumers:
  reader: {topics: [payments], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
timeline:
  - {at: 12.5s, action: crash, target: broker-1}
