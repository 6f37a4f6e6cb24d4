description: With group.consumer.migration.policy=disabled, a member with the consumer protocol cannot join a classic group.
duration: 30s
cluster: {brokers: 1, config: {group.consumer.migration.policy: disabled, group.initial.rebalance.delay.ms: 0}}
topics:
  orders: {partitions: 2}
producers:
  app: {topics: [orders], rate: 2, keys: 4, limit: 10}
consumers:
  first: {topics: [orders], group: app, config: {auto.offset.reset: earliest}}
  second: {topics: [orders], group: app, start: 12s, config: {auto.offset.reset: earliest, group.protocol: consumer}}
