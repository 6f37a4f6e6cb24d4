description: A static member with the consumer protocol restarts, and its partitions wait for it.
duration: 40s
cluster: {brokers: 1}
topics:
  orders: {assignment: [[1], [1], [1], [1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 340, keys: 20}
consumers:
  first:
    topics: [orders]
    group: billing
    config: {auto.offset.reset: earliest, group.protocol: consumer, group.instance.id: one}
  second:
    topics: [orders]
    group: billing
    start: 2s
    config: {auto.offset.reset: earliest, group.protocol: consumer, group.instance.id: two}
timeline:
  - {at: 15s, action: stop, target: second, duration: 10s}
