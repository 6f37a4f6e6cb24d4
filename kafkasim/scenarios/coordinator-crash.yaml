name: coordinator-crash
description: >-
  A group's coordinator dies. Another replica of its partition of __consumer_offsets loads the
  members and their commits, so the group goes on in the same generation and repeats nothing.
duration: 60s
cluster:
  brokers: 3
  coordinator: brokers
topics:
  orders: {partitions: 4, replication_factor: 3}
producers:
  app: {topics: [orders], rate: 4, stop: 50s}
consumers:
  billing: {topics: [orders], instances: 2, config: {auto.offset.reset: earliest}}
timeline:
  - at: 20s
    note: The broker that coordinates the group dies.
    action: crash
    target: coordinator:billing
  - at: 25s
    note: Until it is fenced, the other brokers still name it, so commits and heartbeats fail.
    expect: {groups.billing.coordinator: null}
  - at: 35s
    note: The new leader has loaded the partition. It knows both members, so nobody has to rejoin.
    expect: {groups.billing.state: Stable, groups.billing.members: 2}
expect:
  groups.billing.generation: 1
  groups.billing.processed: 200
  groups.billing.redelivered: 0
  groups.billing.lag: 0
  findings: 0
