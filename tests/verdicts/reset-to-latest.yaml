description: >-
  The finding says that the operator's reset to latest skipped the records.
duration: 60s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 2}}
consumers: {worker: {topics: [orders], config: {auto.offset.reset: earliest}}}
timeline:
  - {at: 10s, action: stop, target: worker, duration: 30s}
  - {at: 30s, action: reset_offsets, group: worker, topic: orders, to: latest}
