description: One empty group is away for longer than offsets.retention.minutes, and reads everything again. Another is not.
duration: 100s
cluster:
  brokers: 1
  config: {offsets.retention.minutes: 1, offsets.retention.check.interval.ms: 1000, group.initial.rebalance.delay.ms: 0}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], rate: 2, limit: 10}
consumers:
  late: &reader {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest}}
  prompt: *reader
timeline:
  - {at: 13s, action: stop, target: late, duration: 72s}
  - {at: 13s, action: stop, target: prompt, duration: 42s}
