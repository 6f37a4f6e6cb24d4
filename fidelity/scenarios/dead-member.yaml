description: A member with the consumer protocol dies, and keeps its partitions for the 45 s session.
duration: 80s
cluster: {brokers: 1}
topics:
  orders: {assignment: [[1], [1], [1], [1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 700, keys: 20}
consumers:
  first:
    topics: [orders]
    group: billing
    config: {auto.offset.reset: earliest, group.protocol: consumer}
  second:
    topics: [orders]
    group: billing
    start: 2s
    config: {auto.offset.reset: earliest, group.protocol: consumer}
timeline:
  - {at: 21s, action: crash, target: second}
