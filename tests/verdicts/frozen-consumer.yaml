description: >-
  The stalled finding says that the group's only consumer was frozen, which no timeout cures.
duration: 150s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 2}}
consumers: {worker: {topics: [orders], config: {auto.offset.reset: earliest}}}
timeline:
  - {at: 20s, action: freeze, target: worker, duration: 100s}
