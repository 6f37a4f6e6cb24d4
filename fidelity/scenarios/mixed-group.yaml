description: A member with the consumer protocol joins a classic group, and later leaves it.
duration: 60s
cluster: {brokers: 1}
topics:
  orders: {assignment: [[1], [1], [1], [1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 500, keys: 20}
consumers:
  first:
    topics: [orders]
    group: billing
    config: {auto.offset.reset: earliest}
  second:
    topics: [orders]
    group: billing
    start: 13s
    stop: 35s
    config: {auto.offset.reset: earliest, group.protocol: consumer}
