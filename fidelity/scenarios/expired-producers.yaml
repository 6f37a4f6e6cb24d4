description: >-
  Two producers are idle for longer than brokers remember them. The idempotent one carries on.
  The transactional one has lost its id.
duration: 50s
cluster:
  brokers: 1
  config:
    producer.id.expiration.ms: 5000
    producer.id.expiration.check.interval.ms: 1000
    transactional.id.expiration.ms: 5000
    transaction.remove.expired.transaction.cleanup.interval.ms: 1000
topics:
  orders: {partitions: 1}
  payments: {partitions: 1}
producers:
  app: {topics: [orders], interval: 17s, limit: 3}
  payer: {topics: [payments], interval: 17s, limit: 3, config: {transactional.id: payer}}
