name: compaction
description: >-
  Compaction keeps the newest record of each key, at its old offset, and never touches the active
  segment. A tombstone deletes its key, and is itself removed by a later cleaning.
duration: 70s
cluster: {brokers: 1, config: {log.cleaner.backoff.ms: 5000}}
topics:
  accounts:
    partitions: 1
    config: {cleanup.policy: compact, segment.ms: 5000, min.cleanable.dirty.ratio: 0.01, delete.retention.ms: 10000}
producers:
  app: {topics: [accounts], rate: 10, keys: 10, limit: 200}
consumers:
  early: {topics: [accounts], start: 40s, stop: 48s, config: {auto.offset.reset: earliest}}
  late: {topics: [accounts], start: 60s, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 20s, note: "Each of ten keys has been written twenty times."}
  - {at: 26s, action: produce, topic: accounts, key: key-3, note: "A null value is a tombstone: key-3 is deleted."}
  - at: 32s
    action: produce
    topic: accounts
    key: key-0
    value: new
    note: This write rolls the segment, which lets the cleaner reach the tombstone.
  - at: 47s
    expect: {consumers.early.processed: 11}
    note: A new reader got nine values, the tombstone, and the one record in the active segment.
  - at: 50s
    action: produce
    topic: accounts
    key: key-1
    value: new
    note: Another roll brings another cleaning, and the tombstone is now past delete.retention.ms.
  - {at: 60s, note: "A reader that starts now finds no trace of key-3."}
expect:
  records.lost: 0
  partitions.accounts/0.high_watermark: 203
  consumers.late.processed: 10
  groups.late.skipped: 0
