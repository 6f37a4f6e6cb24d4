name: unclean-election
description: >-
  The in-sync set shrinks to the leader, the leader dies, and a stale replica takes over. Even
  acks=all loses data. Cure: forbid unclean elections, at the price of having no leader until the
  dead one returns.
  --set topics.orders.config.unclean.leader.election.enable=false
duration: 110s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]], config: {min.insync.replicas: 1, unclean.leader.election.enable: true}}
producers:
  app: {topics: [orders], rate: 10, limit: 390}
timeline:
  - at: 10s
    action: isolate
    target: broker-2
    duration: 30s
    note: The follower is cut off, holding about 100 records.
  - at: 39.5s
    expect: {records.acked: 390, partitions.orders/0.isr: [1]}
    note: The leader is the only in-sync replica, so acks=all has meant one copy.
  - at: 40s
    action: crash
    target: broker-1
    duration: 40s
    note: The leader dies just as the stale follower returns.
  - at: 65s
    expect: {partitions.orders/0.leader: 2}
    note: broker-2 leads, by an unclean election. What it never copied is lost.
  - at: 80s
    note: broker-1 returns with every record, and must discard those that its new leader lacks.
expect:
  records.lost: {min: 270, max: 292}
  partitions.orders/0.leader: 2
  partitions.orders/0.isr: [1, 2]
  partitions.orders/0.logs.1.log_end_offset: {min: 98, max: 120}
