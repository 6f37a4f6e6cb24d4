description: >-
  A finding says that the slow disk filled buffer.memory, so that sends failed after max.block.ms.
duration: 60s
cluster: {brokers: 1}
topics: {orders: {partitions: 1}}
producers: {app: {topics: [orders], rate: 100, record_size: 1kB, config: {buffer.memory: 100000, max.block.ms: 5, linger.ms: 100}}}
timeline:
  - {at: 10s, action: slow_disk, target: broker-1, bandwidth: 10kB/s, duration: 40s}
expect: {findings: {min: 1}}
