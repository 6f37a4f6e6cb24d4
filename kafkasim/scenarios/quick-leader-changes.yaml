name: quick-leader-changes
description: >-
  Leadership goes from one broker to another and back before they can compare logs, so both hold
  different records at the same offsets. Before KIP-279 some stayed different. Now the follower goes
  back to the last epoch that they share, and its acks=1 writes are lost. Cure: acks=all, which
  acknowledges nothing that only one replica has.
  --set producers.app.config.acks=all
duration: 70s
cluster: {brokers: 2, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], interval: 1s, limit: 40, config: {acks: 1}}
timeline:
  - at: 9.5s
    action: isolate
    target: broker-1
    from: broker-2
    duration: 32s
    note: The brokers lose each other, with offsets 0-9 on both.
  - at: 19.2s
    action: stop
    target: broker-1
    duration: 5s
    note: broker-1 has written offsets 10-19 alone, in epoch 0. It restarts, and broker-2 takes over.
  - at: 34.2s
    action: stop
    target: broker-2
    duration: 10s
    expect: {partitions.orders/0.leader: 2, partitions.orders/0.elr: [1], brokers.1.fenced: false}
    note: broker-2 has written its own offsets 10-24, in epoch 1. It restarts, and hands back.
  - at: 41s
    expect:
      partitions.orders/0.leader: 1
      partitions.orders/0.leader_epoch: 2
      partitions.orders/0.logs.1.log_end_offset: 25
      partitions.orders/0.logs.2.log_end_offset: 25
    note: Both logs are 25 records long, and they differ from offset 10. broker-1 never saw epoch 1.
  - at: 55s
    expect: {partitions.orders/0.isr: [1, 2]}
    note: >-
      broker-2 asked where epoch 1 ends, and was told about epoch 0. So it cut back to offset 10,
      where its own epoch 0 ends. Before KIP-279 it would have stopped at 20.
expect:
  records.acked: 40
  records.lost: 15
  partitions.orders/0.high_watermark: 25
  partitions.orders/0.logs.2.log_end_offset: 25
