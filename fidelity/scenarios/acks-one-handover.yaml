description: A leader takes a moment to step down, so with acks=1 even a planned handover loses records.
duration: 30s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 200, limit: 5400, config: {acks: 1}}
timeline:
  - {at: 11s, action: reassign, partition: orders/0, replicas: [2, 1]}
  - {at: 12s, action: elect_leaders, type: preferred}
  - {at: 14s, action: reassign, partition: orders/0, replicas: [1, 2]}
  - {at: 15s, action: elect_leaders, type: preferred}
  - {at: 17s, action: stop, target: broker-1}
