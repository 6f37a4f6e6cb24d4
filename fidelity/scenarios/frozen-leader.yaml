description: A producer keeps connecting to its frozen leader, and while it does, asks no other broker who leads.
duration: 30s
cluster: {brokers: 3, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[2, 3, 1]]}
producers:
  app: {topics: [orders], rate: 5, config: {acks: 1, request.timeout.ms: 3000}}
timeline:
  - {at: 5.7s, action: crash, target: broker-3}
  - {at: 6.3s, action: freeze, target: broker-2}
