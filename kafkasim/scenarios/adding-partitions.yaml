name: adding-partitions
description: >-
  A key's partition is its hash modulo the number of partitions. Adding some moves keys but not
  their old records, so a consumer can get a key's new records before its old ones. Cure: create the
  topic with all that it will need.
  --set topics.orders.partitions=4
duration: 45s
cluster: {brokers: 2}
topics:
  orders: {partitions: 2}
producers:
  app: {topics: [orders], rate: 2, keys: [bob, alice], limit: 80, config: {metadata.max.age.ms: 5000}}
timeline:
  - at: 19.9s
    action: add_partitions
    topic: orders
    partitions: 4
    expect: {partitions.orders/0.high_watermark: 20, partitions.orders/1.high_watermark: 20}
    note: So far bob's records are in partition 0 and alice's in 1. The topic grows to four.
  - at: 30s
    expect: {partitions.orders/2.high_watermark: {min: 4}}
    note: The producer has refreshed its metadata. bob now goes to partition 2, and alice stays.
expect:
  partitions.orders/0.high_watermark: {min: 20, max: 26}
  partitions.orders/1.high_watermark: 40
  partitions.orders/2.high_watermark: {min: 14, max: 20}
  partitions.orders/3.high_watermark: 0
