description: A leader dies while ZooKeeper is down, and is replaced only after ZooKeeper has returned and ended its session.
duration: 50s
cluster: {brokers: 3, metadata: zookeeper, config: {zookeeper.session.timeout.ms: 12000}}
topics:
  orders: {assignment: [[2, 3]]}
producers:
  app: {topics: [orders], rate: 1, limit: 45}
timeline:
  - {at: 4.5s, action: crash, target: zookeeper, duration: 7s}
  - {at: 6.5s, action: crash, target: broker-2}
