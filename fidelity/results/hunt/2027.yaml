duration: 32
cluster:
  brokers: 3
  metadata: kraft
  config: {replica.lag.time.max.ms: 4000, group.initial.rebalance.delay.ms: 500, broker.session.timeout.ms: 4000,
    broker.heartbeat.interval.ms: 500, group.consumer.min.heartbeat.interval.ms: 1000,
    group.consumer.heartbeat.interval.ms: 1000, group.consumer.min.session.timeout.ms: 6000,
    group.consumer.session.timeout.ms: 6000, auto.create.topics.enable: false}
topics:
  orders:
    assignment:
    - [2, 1, 3]
    config: {min.insync.replicas: 2, unclean.leader.election.enable: false}
producers:
  app:
    topics: [orders]
    rate: 4
    keys: 4
    config: {acks: 1, request.timeout.ms: 3000, delivery.timeout.ms: 120000}
timeline:
- {at: 5.38, action: freeze, target: app, duration: 9}
- {at: 13.88, action: stop, target: broker-2, duration: 9}
