description: A leader is told to stop while the controller is down. It goes on serving until it can hand over.
duration: 50s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 45}
timeline:
  - {at: 4.5s, action: stop, target: controllers, duration: 18s}
  - {at: 8.5s, action: stop, target: broker-1}
