description: Two members with the consumer protocol are restarted in turn.
duration: 70s
cluster: {brokers: 1}
topics:
  orders: {assignment: [[1], [1], [1], [1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 620, keys: 20}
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
  - {at: 14s, action: stop, target: first, duration: 10s}
  - {at: 41s, action: stop, target: second, duration: 10s}
