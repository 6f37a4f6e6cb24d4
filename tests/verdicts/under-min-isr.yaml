description: >-
  A finding says that writes failed because orders/0 had fewer in-sync replicas than
  min.insync.replicas.
duration: 130s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics: {orders: {assignment: [[1, 2]]}}
producers: {app: {topics: [orders], rate: 2, config: {delivery.timeout.ms: 10000, request.timeout.ms: 5000}}}
timeline:
  - {at: 20s, action: stop, target: broker-2, duration: 85s}
expect: {findings: {min: 1}}
