description: >-
  A broker's first log directory fails, with a partition that it leads and one that it follows.
  A third is on its other disk. The topics are made in turn, which decides their directories.
duration: 60s
cluster:
  brokers: 2
  config:
    log.dirs: [/disk-a, /disk-b]
    replica.high.watermark.checkpoint.interval.ms: 100
    replica.lag.time.max.ms: 10000
topics:
  led: {assignment: [[1, 2]]}
timeline:
  - {at: 1s, action: create_topic, topic: spared, assignment: [[1, 2]]}
  - {at: 2s, action: create_topic, topic: followed, assignment: [[2, 1]]}
  - {at: 4s, action: add_producer, name: to-led, topics: [led], rate: 1, limit: 50}
  - {at: 4s, action: add_producer, name: to-spared, topics: [spared], rate: 1, limit: 50}
  - {at: 4s, action: add_producer, name: to-followed, topics: [followed], rate: 1, limit: 50}
  - {at: 11.5s, action: fail_disk, target: broker-1, dir: /disk-a, duration: 21s}
