duration: 32
cluster:
  brokers: 3
  metadata: zookeeper
  config: {replica.lag.time.max.ms: 4000, group.initial.rebalance.delay.ms: 500, zookeeper.session.timeout.ms: 4000,
    auto.create.topics.enable: false}
topics:
  orders:
    assignment:
    - [1, 2]
    - [3, 1]
    config: {min.insync.replicas: 2, unclean.leader.election.enable: false}
  __consumer_offsets:
    assignment:
    - [1, 3, 2]
    config: {cleanup.policy: compact}
producers:
  app:
    topics: [orders]
    rate: 4
    keys: 4
    config: {acks: 1, request.timeout.ms: 3000, delivery.timeout.ms: 120000}
timeline:
- {at: 5.38, action: crash, target: broker-1, duration: null}
- {at: 11.62, action: stop, target: broker-2, duration: 2}
