description: A coordinator wakes from a pause longer than a session, and its timers race the heartbeats that wait for it.
duration: 32s
cluster:
  brokers: 2
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500, group.initial.rebalance.delay.ms: 500}
topics:
  orders: {assignment: [[2, 1]]}
  __consumer_offsets: {assignment: [[1, 2]], config: {cleanup.policy: compact}}
consumers:
  reader: {topics: [orders], commit_every: 5, config: {session.timeout.ms: 6000, heartbeat.interval.ms: 1000}}
timeline:
  - {at: 8.9s, action: freeze, target: broker-1, duration: 7s}
