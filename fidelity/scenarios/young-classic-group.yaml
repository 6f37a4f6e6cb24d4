description: A member with the consumer protocol joins a classic group that has yet to form its first generation.
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 8000}}
topics:
  orders: {assignment: [[1], [1]]}
producers:
  app: {topics: [orders], rate: 2, limit: 8, keys: 4}
consumers:
  first: {topics: [orders], group: billing, config: {auto.offset.reset: earliest}}
  second: {topics: [orders], group: billing, start: 4s, config: {auto.offset.reset: earliest, group.protocol: consumer}}
