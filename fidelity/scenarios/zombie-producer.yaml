name: zombie-producer
description: The bundled incident, at a pace that a cold JVM keeps up with.
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  payments: {partitions: 1}
producers:
  old: {topics: [payments], rate: 1, transaction_records: 5, config: {transactional.id: pay}}
  new:
    topics: [payments]
    start: 13s
    rate: 1
    limit: 10
    transaction_records: 5
    config: {transactional.id: pay}
consumers:
  ledger: {topics: [payments], config: {isolation.level: read_committed, auto.offset.reset: earliest}}
timeline:
  - {at: 12.8s, action: freeze, target: old, duration: 11s}
