name: deploy-eager
description: >-
  Three members restart in turn while a fourth is often busy. Each eager rebalance stops the whole
  group until the busy one polls. Cure: the consumer protocol, as in deploy-consumer-protocol.
  --set consumers.web.config.group.protocol=consumer
  --set consumers.reporter.config.group.protocol=consumer
duration: 130s
cluster: {brokers: 1}
topics:
  clicks: {partitions: 6}
  reports: {partitions: 1}
producers:
  site: {topics: [clicks], rate: 6, limit: 720, config: {partitioner.class: RoundRobinPartitioner}}
  scheduler: {topics: [reports], interval: 30s, start: 18s, limit: 3}
consumers:
  web:
    topics: [clicks]
    group: app
    instances: 3
    config: {auto.offset.reset: earliest, group.protocol: classic}
  reporter:
    topics: [reports]
    group: app
    interval: 25s
    config: {auto.offset.reset: earliest, group.protocol: classic}
timeline:
  - {at: 18s, note: The reporter takes a record that keeps it from polling for 25 s.}
  - {at: 21s, action: stop, target: web-1, duration: 8s, note: The deploy restarts the first member.}
  - at: 42s
    expect:
      groups.app.state: PreparingRebalance
      consumers.web-1.assignment: []
      consumers.web-2.assignment: []
      consumers.web-3.assignment: []
    note: Nobody has read a click for about 20 s, although web-1 was back after 8.
  - {at: 51s, action: stop, target: web-2, duration: 8s, note: The second member restarts.}
  - {at: 81s, action: stop, target: web-3, duration: 8s, note: The third member restarts.}
expect:
  groups.app.state: Stable
  groups.app.members: 4
  groups.app.lag: 0
  groups.app.redelivered: 0
  groups.app.peak_lag: {min: 130}  # Over 20 s of every partition's records.
