description: >-
  One of three replicas loses its log directory. The other follower goes on fetching, but nothing
  looks at the high watermark again until the producer's request has timed out.
duration: 40s
cluster:
  brokers: 3
  config:
    log.dirs: [/disk-a, /disk-b]
    replica.high.watermark.checkpoint.interval.ms: 100
    replica.lag.time.max.ms: 6000
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 1, limit: 35, config: {request.timeout.ms: 20000}}
timeline:
  - {at: 4.5s, action: fail_disk, target: broker-3, dir: /disk-a}
