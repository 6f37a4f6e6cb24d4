description: Retention removes the start of a transaction that is still open, and its readers stay held up.
duration: 50s
cluster:
  brokers: 1
  config: {log.retention.check.interval.ms: 500, log.initial.task.delay.ms: 500, group.initial.rebalance.delay.ms: 0}
topics:
  payments: {partitions: 1, config: {segment.ms: 2500}}
producers:
  payer: {topics: [payments], start: 2s, rate: 1, transaction_records: 5, config: {transactional.id: payer, transaction.timeout.ms: 600000}}
  other: {topics: [payments], start: 6s, rate: 1, limit: 8}
  last: {topics: [payments], start: 33s, rate: 1, limit: 2}
consumers:
  reader: {topics: [payments], config: {auto.offset.reset: earliest, isolation.level: read_committed}}
timeline:
  - {at: 4.5s, action: crash, target: payer}
  - {at: 22s, action: set_config, topic: payments, config: {retention.ms: 1000}}
  - {at: 27s, action: set_config, topic: payments, config: {retention.ms: 600000}}
