description: >-
  A producer connects again to its frozen leader. Only each new record wakes it, so it has not yet
  seen that ApiVersions timed out when the old leader thaws and answers.
duration: 32
cluster:
  brokers: 2
  metadata: zookeeper
  config: {replica.lag.time.max.ms: 4000, zookeeper.session.timeout.ms: 4000}
topics:
  orders: {assignment: [[2, 1], [2, 1]]}
producers:
  app: {topics: [orders], rate: 2, keys: 4, config: {request.timeout.ms: 3000, delivery.timeout.ms: 7000}}
timeline:
  - {at: 11.75, action: freeze, target: broker-2, duration: 7}
