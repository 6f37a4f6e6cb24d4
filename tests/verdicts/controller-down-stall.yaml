description: >-
  The finding blames the stall on commits that wait for the coordinator, which is down.
duration: 180s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 2}}
consumers: {worker: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest, max.poll.interval.ms: 30000}}}
timeline:
  - {at: 20s, action: crash, target: controller-1, duration: 130s}
