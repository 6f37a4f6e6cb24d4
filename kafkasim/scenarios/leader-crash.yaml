name: leader-crash
description: Nobody notices a dead leader until its session expires. Then a follower takes over and nothing is lost.
duration: 90s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 50, limit: 4000}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
timeline:
  - at: 20s
    action: crash
    target: "leader:orders/0"
    duration: 30s
    note: The leader is killed, and tells nobody.
  - at: 26s
    expect: {partitions.orders/0.leader: 1, records.pending: {min: 250}}
    note: The dead broker still counts as leader, so records pile up in the producer.
  - at: 33s
    expect: {partitions.orders/0.leader: 2, partitions.orders/0.isr: [2, 3]}
    note: Its session has expired, and the next in-sync replica leads.
  - at: 50s
    note: The old leader returns as a follower, to catch up and rejoin the ISR.
expect:
  records.acked: 4000
  records.lost: 0
  records.duplicated: 0
  partitions.orders/0.leader: 2
  partitions.orders/0.isr: [1, 2, 3]
  partitions.orders/0.logs.1.log_end_offset: 4000
  producers.app.latency_ms.max: {min: 7000, max: 13000}
  groups.billing.lag: 0
  groups.billing.skipped: 0
