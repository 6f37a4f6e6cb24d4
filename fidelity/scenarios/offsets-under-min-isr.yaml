description: The offsets topic falls below min.insync.replicas, so commits stand still while reading goes on.
duration: 60s
cluster: {brokers: 3}
topics:
  __consumer_offsets: {assignment: [[1, 2]], config: {cleanup.policy: compact, min.insync.replicas: 2}}
  orders: {assignment: [[3, 1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 450}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
timeline:
  - {at: 12s, action: crash, target: broker-2, duration: 22s}
