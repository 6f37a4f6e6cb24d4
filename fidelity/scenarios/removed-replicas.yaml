description: A move leaves one replica, and those that it removed are listed as eligible. After a crash nobody can lead.
duration: 30s
cluster: {brokers: 3, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[2, 3, 1]], config: {min.insync.replicas: 2}}
  audit: {assignment: [[2]], config: {min.insync.replicas: 2}}
producers:
  app: {topics: [orders, audit], rate: 2, limit: 6}
timeline:
  - {at: 5s, action: reassign, partition: orders/0, replicas: [2]}
  - {at: 8s, action: crash, target: broker-2, duration: 6s}
