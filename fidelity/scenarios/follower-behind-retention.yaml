description: While a follower is down, its leader's retention passes the end of its log. It starts afresh from there.
duration: 50s
cluster:
  brokers: 2
  config: {log.retention.check.interval.ms: 500, log.initial.task.delay.ms: 500}
topics:
  clicks: {assignment: [[1, 2]], config: {segment.bytes: 1048576, retention.bytes: 1048576}}
producers:
  site: {topics: [clicks], rate: 2, record_size: 100kB, limit: 36}
timeline:
  - {at: 2.25s, action: stop, target: broker-2, duration: 30s}
