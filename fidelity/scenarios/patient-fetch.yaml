description: A consumer asks for more bytes than there are, so it gets its records only as each wait ends.
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], start: 2s, rate: 2, limit: 6}
consumers:
  patient: {topics: [orders], config: {auto.offset.reset: earliest, fetch.min.bytes: 100000, fetch.max.wait.ms: 15000}}
  eager: {topics: [orders], config: {auto.offset.reset: earliest}}
