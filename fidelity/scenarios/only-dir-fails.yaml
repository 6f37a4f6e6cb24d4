description: A leader's only log directory fails, so it halts without a word to the controller.
duration: 50s
cluster: {brokers: 2, config: {replica.high.watermark.checkpoint.interval.ms: 100}}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 40}
timeline:
  - {at: 5.5s, action: fail_disk, target: broker-1, duration: 17s}
