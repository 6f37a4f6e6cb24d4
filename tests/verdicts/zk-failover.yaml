description: >-
  An in-sync replica takes over cleanly, so there is no leaderless finding, as there should be none
  in zookeeper-controller-failover.
duration: 45s
cluster: {brokers: 3, metadata: zookeeper, config: {min.insync.replicas: 2}}
topics: {orders: {assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2]]}}
producers: {app: {topics: [orders], rate: 3, keys: 30}}
timeline:
  - {at: 10s, action: crash, target: controller}
expect: {findings: 0}
