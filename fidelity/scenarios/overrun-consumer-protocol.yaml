description: Under the consumer protocol, a member overruns max.poll.interval.ms, and another takes over its partition.
duration: 50s
cluster:
  brokers: 1
  config: {group.consumer.min.heartbeat.interval.ms: 1000, group.consumer.heartbeat.interval.ms: 1000}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], start: 8s, rate: 1, limit: 1}
consumers:
  slow:
    topics: [orders]
    group: app
    interval: 25s
    commit_every: 1
    config: {auto.offset.reset: earliest, group.protocol: consumer, max.poll.interval.ms: 6000}
  spare: {topics: [orders], group: app, start: 3s, commit_every: 1, config: {auto.offset.reset: earliest, group.protocol: consumer}}
