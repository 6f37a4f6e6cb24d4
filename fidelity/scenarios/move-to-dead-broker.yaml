description: A partition is moved to a broker that is down, and the move ends only when that returns.
duration: 50s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 45}
timeline:
  - {at: 2.5s, action: stop, target: broker-3, duration: 20s}
  - {at: 12.5s, action: reassign, partition: orders/0, replicas: [3, 2]}
