description: The transaction log falls under its minimum ISR in the middle of a transaction, which commits once a replica returns.
duration: 50s
cluster: {brokers: 2}
topics:
  payments: {assignment: [[1]]}
  __transaction_state: {assignment: [[1, 2]], config: {cleanup.policy: compact, min.insync.replicas: 2}}
producers:
  payer: {topics: [payments], rate: 1, limit: 10, transaction_records: 5, config: {transactional.id: payer}}
timeline:
  - {at: 6.5s, action: stop, target: broker-2, duration: 15s}
