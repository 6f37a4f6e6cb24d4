description: >-
  While the controller stays up, one broker stops gracefully and another crashes. Each leads one
  partition, follows another, and holds the only replica of a third.
duration: 70s
cluster: {brokers: 3, metadata: zookeeper}
topics:
  orders: {assignment: [[2, 3, 1], [3, 2, 1]]}
  lonely: {assignment: [[2], [3]]}
producers:
  app: {topics: [orders], rate: 5, limit: 300, keys: 10}
timeline:
  - {at: 5s, action: stop, target: broker-2, duration: 45s}
  - {at: 15s, action: crash, target: broker-3, duration: 35s}
