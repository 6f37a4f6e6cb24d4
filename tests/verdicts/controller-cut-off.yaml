description: >-
  The finding says that the controller was cut off and fenced brokers that were healthy.
duration: 80s
topics: {orders: {partitions: 1, replication_factor: 3, config: {min.insync.replicas: 2}}}
producers: {app: {topics: [orders], rate: 2}}
timeline:
  - {at: 10s, action: isolate, target: controller-1, duration: 40s}
