description: >-
  Records written with acks=1 wait above the high watermark, under min.insync.replicas. Lowering
  that setting frees them only with the next write.
duration: 40s
cluster: {brokers: 2, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  app: {topics: [orders], rate: 1, limit: 12, config: {acks: 1}}
  later: {topics: [orders], start: 34s, rate: 1, limit: 1, config: {acks: 1}}
timeline:
  - {at: 2.5s, action: crash, target: broker-2}
  - {at: 14s, action: set_config, topic: orders, config: {min.insync.replicas: 1}}
