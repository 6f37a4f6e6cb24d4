name: zombie-producer
description: >-
  A transactional producer is frozen, and another starts with its transactional id. When the first
  wakes up it has been fenced, and nothing of its open transaction is ever read.
duration: 30s
cluster: {brokers: 3}
topics:
  payments: {assignment: [[1, 2, 3]]}
producers:
  old: {topics: [payments], rate: 5, transaction_records: 10, config: {transactional.id: pay}}
  new:
    topics: [payments]
    start: 12s
    rate: 5
    limit: 60
    transaction_records: 10
    config: {transactional.id: pay}
consumers:
  ledger:
    topics: [payments]
    config: {isolation.level: read_committed, auto.offset.reset: earliest}
timeline:
  - at: 8.9s
    action: freeze
    target: old
    duration: 9s
    note: old freezes, five records into a transaction.
  - at: 15s
    expect: {records.aborted: 5}
    note: new has taken the transactional id. That raised the epoch and aborted those five.
  - at: 22s
    expect: {producers.old.up: false}
    note: old woke up and went on writing in its own epoch. The leader refused that, and it closed.
expect:
  producers.old.acked: 45
  producers.old.errors.INVALID_PRODUCER_EPOCH: 5
  groups.ledger.processed: 100
  records.aborted: 5
