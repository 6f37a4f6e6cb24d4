duration: 32
cluster:
  brokers: 2
  metadata: kraft
  config: {replica.lag.time.max.ms: 4000, group.initial.rebalance.delay.ms: 500, broker.session.timeout.ms: 4000,
    broker.heartbeat.interval.ms: 500, group.consumer.min.heartbeat.interval.ms: 1000,
    group.consumer.heartbeat.interval.ms: 1000, group.consumer.min.session.timeout.ms: 6000,
    group.consumer.session.timeout.ms: 6000, auto.create.topics.enable: false}
topics:
  orders:
    assignment:
    - [2, 1]
    - [2, 1]
    config: {min.insync.replicas: 2, unclean.leader.election.enable: false}
  __consumer_offsets:
    assignment:
    - [1, 2]
    config: {cleanup.policy: compact}
producers:
  app:
    topics: [orders]
    rate: 4
    keys: 4
    config: {acks: all, request.timeout.ms: 3000, delivery.timeout.ms: 120000}
consumers:
  reader:
    topics: [orders]
    instances: 1
    config: {session.timeout.ms: 6000, heartbeat.interval.ms: 1000, partition.assignment.strategy: roundrobin,
      auto.offset.reset: earliest}
    commit_every: 5
timeline:
- {at: 13.88, action: elect_leaders, type: unclean}
- {at: 16.88, action: freeze, target: broker-1, duration: 7}
