name: rack-loss
description: >-
  Three replicas on two racks put two in one rack. When a rack fails, every partition finds a
  leader, but half of them are under min.insync.replicas and refuse writes. Cure: two replicas in
  each rack, or a third rack.
  --set topics.orders.replication_factor=4
duration: 90s
cluster:
  brokers: [{id: 1, rack: east}, {id: 2, rack: east}, {id: 3, rack: west}, {id: 4, rack: west}]
  config: {min.insync.replicas: 2}
topics:
  orders: {partitions: 4, replication_factor: 3}
producers:
  # These keys hash to partitions 0, 1, 2 and 3.
  app: {topics: [orders], rate: 2, limit: 100, keys: [acme, alice, bob, frank]}
timeline:
  - {at: 9.9s, action: power_loss, target: "rack:east", note: The east rack loses power.}
  - at: 22s
    expect: {brokers.1.leaders: 0, brokers.2.leaders: 0, brokers.1.fenced: true, brokers.2.fenced: true}
    note: Every leader is in the west now. Two partitions have two replicas there, and two have one.
  - at: 80s
    expect: {records.pending: 40}
    note: Records for those last two wait in the producer, which retries until its delivery timeout.
expect:
  records.acked: 60
  records.pending: 40
  records.lost: 0
