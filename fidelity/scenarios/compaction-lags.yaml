description: min.compaction.lag.ms keeps recent records from the cleaner, and max.compaction.lag.ms rolls a segment for it.
duration: 50s
cluster: {brokers: 1, config: {log.cleaner.backoff.ms: 500, group.initial.rebalance.delay.ms: 0}}
topics:
  held: {partitions: 1, config: {cleanup.policy: compact, segment.ms: 3500, min.cleanable.dirty.ratio: 0.01, min.compaction.lag.ms: 3600000}}
  hurried: {partitions: 1, config: {cleanup.policy: compact, max.compaction.lag.ms: 3500}}
producers:
  app: {topics: [held, hurried], rate: 1, keys: 2, limit: 17}
consumers:
  of-held: {topics: [held], start: 35s, config: {auto.offset.reset: earliest}}
  of-hurried: {topics: [hurried], start: 35s, config: {auto.offset.reset: earliest}}
