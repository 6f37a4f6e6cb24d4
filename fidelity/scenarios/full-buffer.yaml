description: While its only leader is frozen, a producer's buffer fills, and each send then blocks and fails.
duration: 40s
cluster: {brokers: 1}
topics:
  orders: {partitions: 1}
producers:
  app:
    topics: [orders]
    rate: 1
    limit: 30
    record_size: 10kB
    config: {buffer.memory: 70000, max.block.ms: 500}
  large: {topics: [orders], rate: 1, limit: 2, record_size: 5kB, config: {max.request.size: 4000}}
timeline:
  - {at: 5.5s, action: freeze, target: broker-1, duration: 8.3s}
