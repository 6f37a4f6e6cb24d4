description: A consumer reads and commits while the only controller is down.
duration: 60s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 10, limit: 400}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
timeline:
  - {at: 10s, action: crash, target: controller, duration: 25s}
