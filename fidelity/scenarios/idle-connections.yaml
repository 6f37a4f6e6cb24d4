description: A broker closes connections that have been idle for 3 s. Clients that use theirs less often lose nothing.
duration: 40s
cluster: {brokers: 1, config: {connections.max.idle.ms: 3000, group.initial.rebalance.delay.ms: 0}}
topics:
  orders: {partitions: 1}
producers:
  careful: {topics: [orders], interval: 7s, limit: 5}
  careless: {topics: [orders], start: 1s, interval: 7s, limit: 5, config: {acks: 0}}
consumers:
  reader: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest, heartbeat.interval.ms: 5000}}
