description: With its only broker down, a group's leader bootstraps again, and can take that for a change in its topics.
duration: 40s
cluster: {brokers: 1, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[1], [1]]}
producers:
  app: {topics: [orders], rate: 2, limit: 8, keys: 4}
consumers:
  reader: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 8s, action: stop, target: broker-1, duration: 5s}
