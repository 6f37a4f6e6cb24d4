name: lost-commits
description: >-
  Unclean elections are allowed for the whole cluster, and so for __consumer_offsets too. One takes
  a group's commits back by half a minute, and its consumer repeats that work after a deploy.
  --set cluster.config.unclean.leader.election.enable=false
duration: 110s
cluster:
  brokers: 3
  coordinator: brokers
  config:
    unclean.leader.election.enable: true
    offsets.topic.num.partitions: 1
    offsets.topic.replication.factor: 2
topics:
  orders: {partitions: 1, replication_factor: 3}
producers:
  app: {topics: [orders], rate: 2, limit: 80}
consumers:
  billing: {topics: [orders], commit_every: 10, config: {auto.offset.reset: earliest}}
timeline:
  - at: 12s
    note: The other replica of the offsets topic stops, so new commits are on one broker alone.
    action: stop
    target: follower:__consumer_offsets/0
    duration: 48s
  - at: 43s
    note: The consumer has committed all 80 records, and stops for a deploy.
    action: stop
    target: billing
    duration: 22s
    expect: {groups.billing.committed.orders/0: 80}
  - at: 45s
    note: The coordinator dies.
    action: crash
    target: coordinator:billing
    duration: 40s
  - at: 62s
    note: The stale replica has come back and been elected. The group's commit is an old one again.
    expect: {groups.billing.committed.orders/0: 20}
expect:
  groups.billing.redelivered: 60
  groups.billing.lag: 0
  records.lost: 0
