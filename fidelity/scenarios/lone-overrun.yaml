description: A lone member with the consumer protocol overruns max.poll.interval.ms, and commits all the same.
duration: 40s
cluster: {brokers: 1}
topics:
  orders: {assignment: [[1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 8}
consumers:
  worker:
    topics: [orders]
    start: 3s
    interval: 2s
    commit_every: 4
    config: {auto.offset.reset: earliest, group.protocol: consumer, max.poll.records: 4, max.poll.interval.ms: 4000}
