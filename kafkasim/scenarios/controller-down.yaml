name: controller-down
description: >-
  Brokers serve writes with no controller, but nobody can replace a leader that dies meanwhile. Real
  clusters run a quorum of controllers for this reason.
  --set cluster.controllers=3
duration: 90s
cluster: {brokers: 3, config: {min.insync.replicas: 2}}
topics:
  orders: {assignment: [[1, 2, 3]]}
producers:
  app: {topics: [orders], rate: 2, limit: 160}
timeline:
  - {at: 10s, action: crash, target: controller, duration: 50s, note: The only controller dies.}
  - at: 24.9s
    action: crash
    target: broker-1
    expect: {records.acked: 50}
    note: Writes have gone on without it. Now the leader dies too.
  - at: 55s
    expect: {partitions.orders/0.leader: 1, records.acked: 50}
    note: Two in-sync replicas are ready, and there is nobody to elect one.
  - {at: 60s, note: "The controller returns, and gives every broker a fresh 9 s session, even the dead one."}
  - at: 72s
    expect: {partitions.orders/0.leader: 2}
    note: That session has expired, and broker-2 leads at last.
expect:
  records.acked: 160
  records.lost: 0
  controller.epoch: 2
  partitions.orders/0.unavailable_seconds: {min: 44, max: 45.4}
