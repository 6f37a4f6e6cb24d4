description: A frozen leader, a cut link and a crash, with timers short enough for CI.
duration: 40s
cluster:
  brokers: 3
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}
topics:
  orders: {assignment: [[1, 2, 3]]}
  audit: {assignment: [[2, 3]]}
producers:
  app: {topics: [orders], rate: 10, limit: 150, config: {request.timeout.ms: 3000}}
timeline:
  - {at: 2s, action: freeze, target: broker-1, duration: 8s}
  - {at: 15s, action: isolate, target: broker-1, from: controllers, duration: 8s}
  - {at: 26s, action: crash, target: "leader:audit/0"}
