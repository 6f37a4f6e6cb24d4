description: A change of min.insync.replicas empties the ELRs that were formed under the old one.
duration: 30s
cluster: {brokers: 3}
topics:
  orders: {assignment: [[1, 2]], config: {min.insync.replicas: 2}}
  audit: {assignment: [[1, 2]], config: {min.insync.replicas: 2}}
timeline:
  - {at: 3s, action: stop, target: broker-2}
  - {at: 14s, action: set_config, topic: orders, config: {min.insync.replicas: 1}}
  - {at: 24s, action: set_config, target: brokers, config: {min.insync.replicas: 2}}
