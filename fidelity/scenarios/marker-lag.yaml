name: marker-lag
description: A producer aborts every fourth transaction, and two groups commit in different ways.
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  payments: {partitions: 2}
producers:
  pay:
    topics: [payments]
    rate: 1
    limit: 20
    keys: 4
    transaction_records: 4
    aborts: 25%
    config: {transactional.id: pay}
consumers:
  by-record: {topics: [payments], commit_every: 1, config: {isolation.level: read_committed, auto.offset.reset: earliest}}
  by-position:
    topics: [payments]
    config: {isolation.level: read_committed, auto.offset.reset: earliest, auto.commit.interval.ms: 1000}
