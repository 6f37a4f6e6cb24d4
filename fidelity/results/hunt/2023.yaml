duration: 32
cluster:
  brokers: 3
  metadata: zookeeper
  config: {replica.lag.time.max.ms: 4000, group.initial.rebalance.delay.ms: 500, zookeeper.session.timeout.ms: 4000,
    auto.create.topics.enable: false}
topics:
  orders:
    assignment:
    - [3, 2, 1]
    - [2, 3, 1]
    config: {min.insync.replicas: 1, unclean.leader.election.enable: false}
  __consumer_offsets:
    assignment:
    - [2, 3, 1]
    config: {cleanup.policy: compact}
producers:
  app:
    topics: [orders]
    rate: 2
    keys: 4
    config: {acks: all, request.timeout.ms: 3000, delivery.timeout.ms: 120000}
timeline:
- {at: 12.75, action: isolate, target: broker-2, duration: 8, from: zookeeper}
- {at: 13.25, action: freeze, target: broker-3, duration: 9}
