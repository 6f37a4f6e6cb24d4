name: failed-log-dir
description: >-
  One of a broker's two disks fails. The broker stays up, and only the partition on that disk goes
  offline, until a restart brings the disk back. Cure: a second replica.
  --set 'topics.orders.assignment=[[1,2],[1,2]]'
duration: 60s
cluster: {brokers: 2, config: {log.dirs: [/disk-a, /disk-b]}}
topics:
  orders: {assignment: [[1], [1]]}
producers:
  # These keys hash to partitions 0 and 1.
  app: {topics: [orders], rate: 2, keys: [bob, alice], limit: 100}
timeline:
  - at: 9.9s
    action: fail_disk
    target: broker-1
    dir: /disk-a
    duration: 20s
    expect: {partitions.orders/0.logs.1.log_dir: /disk-a, partitions.orders/1.logs.1.log_dir: /disk-b}
    note: The disk that holds orders/0 fails. orders/1 is on the other.
  - at: 25s
    expect:
      brokers.1.fenced: false
      brokers.1.leaders: 1
      partitions.orders/0.high_watermark: 10
      partitions.orders/1.high_watermark: 25
    note: orders/0 has no leader, and its records wait in the producer. orders/1 carries on.
  - {at: 29.9s, note: "The disk is repaired. Kafka takes it back only at start-up, so the broker restarts."}
expect:
  records.acked: 100
  records.lost: 0
  # 20 s, and then the 9 s that the old process's session takes to expire.
  partitions.orders/0.leaderless_seconds: {min: 27, max: 35}
