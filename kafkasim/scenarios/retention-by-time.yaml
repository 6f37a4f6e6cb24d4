name: retention-by-time
description: >-
  retention.ms removes a whole segment once its newest record is old enough, so older records
  outlive the limit. In the end even the active segment goes, and the offsets carry on from where
  they were.
duration: 100s
cluster: {brokers: 1, config: {log.retention.check.interval.ms: 5000}}
topics:
  clicks: {partitions: 1, config: {segment.ms: 10500, retention.ms: 30000}}
producers:
  site: {topics: [clicks], interval: 1s, limit: 60}
timeline:
  - at: 39s
    expect: {partitions.clicks/0.log_start_offset: 0, partitions.clicks/0.segments: 4}
    note: The first record is 39 s old and still there, as its segment's newest is only 29 s old.
  - at: 46s
    expect: {partitions.clicks/0.log_start_offset: 11}
    note: That segment has now expired, and its eleven records went together.
  - {at: 60s, note: "Writing has ended. Segments go on expiring, the active one last."}
expect:
  records.lost: 0
  partitions.clicks/0.log_start_offset: 60
  partitions.clicks/0.log_end_offset: 60
  partitions.clicks/0.size_bytes: 0
