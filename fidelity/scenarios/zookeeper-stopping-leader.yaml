description: A leader with no successor is still trying to shut down when a new controller first rebalances leaders.
duration: 32s
cluster: {brokers: 3, metadata: zookeeper, config: {zookeeper.session.timeout.ms: 4000}}
topics:
  orders: {assignment: [[1, 2]]}
timeline:
  - {at: 5.4s, action: crash, target: broker-1}
  - {at: 12s, action: stop, target: broker-2}
