description: Each of three controllers is stopped in turn, and a leader dies meanwhile.
duration: 60s
cluster: {brokers: 2, controllers: 3}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 50}
timeline:
  - {at: 2.5s, action: stop, target: controller-1, duration: 2s}
  - {at: 12.5s, action: stop, target: controller-2, duration: 2s}
  - {at: 22.5s, action: stop, target: controller-3, duration: 2s}
  - {at: 34.5s, action: crash, target: broker-1}
