description: The broker that coordinates a group crashes, and returns. It leads no other partition.
duration: 50s
cluster: {brokers: 3}
topics:
  __consumer_offsets: {assignment: [[1, 2, 3]], config: {cleanup.policy: compact}}
  orders: {assignment: [[2, 3], [3, 2]]}
producers:
  app: {topics: [orders], rate: 10, limit: 420, keys: 10}
consumers:
  first: {topics: [orders], group: billing, config: {auto.offset.reset: earliest}}
  second: {topics: [orders], group: billing, start: 1s, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 14s, action: crash, target: "coordinator:billing", duration: 21s}
