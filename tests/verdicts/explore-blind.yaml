description: >-
  explore fails or warns, since 60 of 66 sends fail even with no fault.
duration: 30s
cluster: {brokers: 3}
topics: {orders: {partitions: 1, replication_factor: 3, config: {max.message.bytes: 1000}}}
producers:
  app: {topics: [orders], rate: 2, record_size: 2kB}
  pings: {topics: [orders], interval: 5s}
# No expect, because one would replace explore's own test.
