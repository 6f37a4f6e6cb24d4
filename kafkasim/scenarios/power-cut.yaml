name: power-cut
description: >-
  Kafka acknowledges before it flushes. A crash keeps the page cache; a power cut on the only
  replica does not. Cure: flush every write, or keep a replica on another power supply.
  --set topics.unplugged.config.flush.messages=1
duration: 70s
cluster: {brokers: 2}
topics:
  crashed: {assignment: [[1]]}
  unplugged: {assignment: [[2]]}
  flushed: {assignment: [[2]], config: {flush.messages: 1}}
producers:
  app: {topics: [crashed, unplugged, flushed], rate: 10, limit: 30}
timeline:
  - at: 4s
    action: crash
    target: broker-1
    duration: 20s
    note: All 30 records of each topic are acknowledged. broker-1 is killed, but its machine stays on.
  - at: 4s
    action: power_loss
    target: broker-2
    duration: 20s
    note: broker-2 loses power, and with it all that was written and not yet flushed.
  - at: 24s
    note: Both start again. Only the topic unplugged has come back empty.
expect:
  records.lost: 30
  partitions.crashed/0.high_watermark: 30
  partitions.unplugged/0.high_watermark: 0
  partitions.flushed/0.high_watermark: 30
