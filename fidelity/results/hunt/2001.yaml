duration: 32
cluster:
  brokers: 3
  metadata: zookeeper
  config: {replica.lag.time.max.ms: 4000, group.initial.rebalance.delay.ms: 500, zookeeper.session.timeout.ms: 4000,
    auto.create.topics.enable: false}
topics:
  orders:
    assignment:
    - [2, 3, 1]
    config: {min.insync.replicas: 2, unclean.leader.election.enable: false}
timeline:
- {at: 14.75, action: crash, target: broker-2, duration: 9}
- {at: 15.75, action: freeze, target: broker-1, duration: 7}
