description: >-
  The ISR shrinks below its minimum, and then the leader dies. Of the two followers, only the one
  that left last is known to have every committed record, so the partition waits for it.
duration: 90s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 5, limit: 50}
timeline:
  - {at: 5s, action: stop, target: broker-2, duration: 40s}
  - {at: 15s, action: stop, target: broker-3, duration: 50s}
  - {at: 25s, action: crash, target: broker-1}
