description: >-
  An unclean election cuts off records that two groups have read. One goes back to where the logs
  part. The other has no rule for that, and dies.
duration: 50s
cluster:
  brokers: 3
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500, group.initial.rebalance.delay.ms: 0}
topics:
  orders: {assignment: [[1, 2]], config: {unclean.leader.election.enable: true}}
  __consumer_offsets: {assignment: [[3]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [orders], rate: 1, limit: 15}
  later: {topics: [orders], start: 33s, rate: 4, limit: 20}
consumers:
  lenient: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest}}
  first-strict: {topics: [orders], group: strict, stop: 3.5s, commit_every: 1, config: {auto.offset.reset: earliest}}
  strict: {topics: [orders], group: strict, start: 5.5s, commit_every: 1, config: {auto.offset.reset: none}}
timeline:
  - {at: 6.5s, action: stop, target: broker-2, duration: 17s}
  - {at: 16.5s, action: crash, target: broker-1}
