description: A heartbeat has one interval to be answered, so a slow link gets a broker fenced well within its session.
duration: 40s
cluster: {brokers: 3, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[1, 3], [2, 3]]}
timeline:
  - {at: 5s, action: slow_network, target: broker-1, from: controllers, latency: 400ms, duration: 20s}
  - {at: 5s, action: slow_network, target: broker-2, from: controllers, latency: 150ms, duration: 20s}
