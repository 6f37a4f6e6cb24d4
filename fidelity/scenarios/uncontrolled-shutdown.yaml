description: >-
  With no controlled shutdown, a leader that stops hands nothing over. Once it is back in sync,
  the periodic check for imbalance makes it the leader again.
duration: 60s
cluster:
  brokers: 2
  config: {controlled.shutdown.enable: false, leader.imbalance.check.interval.seconds: 45}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 35}
timeline:
  - {at: 4.5s, action: stop, target: broker-1, duration: 18s}
