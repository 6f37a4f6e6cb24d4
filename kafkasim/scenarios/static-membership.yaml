name: static-membership
description: >-
  Two groups each restart a member. The dynamic one rebalances twice; the static one holds the
  member's partitions for it, and never rebalances. Cure: a group.instance.id for each member.
  --set consumers.dynamic.config.group.instance.id=pod
duration: 45s
cluster: {brokers: 1}
topics:
  events: {partitions: 2}
producers:
  app: {topics: [events], rate: 2, limit: 60, keys: [bob, alice]}
consumers:
  dynamic: {topics: [events], instances: 2, config: {auto.offset.reset: earliest}}
  static: {topics: [events], instances: 2, config: {auto.offset.reset: earliest, group.instance.id: pod}}
timeline:
  - at: 15s
    action: stop
    target: [dynamic-2, static-2]
    duration: 10s
    note: A member of each group closes. Only the dynamic one tells the coordinator.
  - at: 22s
    expect:
      consumers.dynamic-1.assignment: [events/0, events/1]
      consumers.static-1.assignment: [events/0]
      groups.static.members: 2
    note: The dynamic group has moved the partition. In the static group it waits, unread.
  - {at: 25s, note: "Both return. The static one is within its session timeout, and gets its partition back."}
expect:
  groups.dynamic.generation: 3
  groups.static.generation: 1
  groups.dynamic.processed: 60
  groups.static.processed: 60
  consumers.static-2.assignment: [events/1]
