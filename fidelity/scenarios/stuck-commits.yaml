description: >-
  A follower of the offsets topic freezes. Commits time out at the coordinator and are tried again,
  until the application's call gives up.
duration: 40s
cluster:
  brokers: 2
  config: {broker.session.timeout.ms: 60000, offsets.commit.timeout.ms: 2000, group.initial.rebalance.delay.ms: 0}
topics:
  orders: {assignment: [[1]]}
  __consumer_offsets: {assignment: [[1, 2]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [orders], start: 1s, rate: 1, limit: 8}
consumers:
  reader: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest, default.api.timeout.ms: 7000}}
timeline:
  - {at: 5.5s, action: freeze, target: broker-2, duration: 10s}
