description: A follower restarts while the controller is down, and can do nothing until that returns.
duration: 60s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 45}
timeline:
  - {at: 2.5s, action: stop, target: broker-2, duration: 10s}
  - {at: 8.5s, action: crash, target: controllers, duration: 23s}
