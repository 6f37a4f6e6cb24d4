description: >-
  One record takes longer than max.poll.interval.ms, so the finding advises only a longer interval
  or faster processing.
duration: 150s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 1, limit: 20}}
consumers: {worker: {topics: [orders], interval: 12s, config: {auto.offset.reset: earliest, max.poll.interval.ms: 10000, max.poll.records: 5}}}
