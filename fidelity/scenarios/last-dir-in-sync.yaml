description: The directory of a partition's last in-sync replica fails. Its other replica returns first, and may not lead.
duration: 60s
cluster:
  brokers: 2
  config: {log.dirs: [/disk-a, /disk-b], replica.high.watermark.checkpoint.interval.ms: 100}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 1, limit: 20}
timeline:
  - {at: 2.5s, action: stop, target: broker-2, duration: 19s}
  - {at: 12.5s, action: fail_disk, target: broker-1, dir: /disk-a, duration: 20s}
