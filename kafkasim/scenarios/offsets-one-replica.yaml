name: offsets-one-replica
description: >-
  The topic has three replicas, but __consumer_offsets has one, as in many sample files. When that
  broker dies, producers carry on and the group stands still.
  --set cluster.config.offsets.topic.replication.factor=3
duration: 130s
cluster:
  brokers: 3
  coordinator: brokers
  config: {offsets.topic.replication.factor: 1}
topics:
  orders: {partitions: 3, replication_factor: 3}
producers:
  app: {topics: [orders], rate: 2}
consumers:
  billing: {topics: [orders], commit_every: 10, config: {auto.offset.reset: earliest}}
timeline:
  - at: 20s
    note: The group's coordinator dies. It has the only copy of the group's commits.
    action: crash
    target: coordinator:billing
    duration: 90s
  - at: 100s
    note: >-
      Every partition of orders has had a leader for over a minute, but the group has no
      coordinator. Its consumer is still waiting for a commit.
    expect:
      groups.billing.coordinator: null
      groups.billing.lag: {min: 120}
      records.pending: {max: 3}
  - at: 111s
    note: The broker is back, loads the group's commits, and the consumer catches up.
expect:
  groups.billing.longest_pause_seconds: {min: 60}
  groups.billing.lag: {max: 12}
  groups.billing.skipped: 0
  records.failed: 0
