name: open-transaction
description: The bundled incident, with a shorter timeout that is checked every second.
duration: 30s
cluster:
  brokers: 1
  config:
    group.initial.rebalance.delay.ms: 0
    transaction.abort.timed.out.transaction.cleanup.interval.ms: 1000
topics:
  payments: {partitions: 1}
producers:
  pay:
    topics: [payments]
    rate: 1
    transaction_records: 5
    config: {transactional.id: pay, transaction.timeout.ms: 14000}
  shop: {topics: [payments], rate: 1, limit: 22}
consumers:
  ledger: {topics: [payments], config: {isolation.level: read_committed, auto.offset.reset: earliest}}
timeline:
  - {at: 12.8s, action: crash, target: pay}
