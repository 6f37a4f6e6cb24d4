name: exactly-once
description: The bundled incident, at a pace that a cold JVM keeps up with.
duration: 30s
cluster: {brokers: 1, config: {group.initial.rebalance.delay.ms: 0}}
topics:
  in: {partitions: 1}
  at-least-once: {partitions: 1}
  exactly-once: {partitions: 1}
producers:
  app: {topics: [in], rate: 1, limit: 20}
processors:
  plain:
    topics: [in]
    output: at-least-once
    commit_every: 10
    config: {session.timeout.ms: 6000, heartbeat.interval.ms: 1000}
  exact:
    topics: [in]
    output: exactly-once
    commit_every: 10
    config: {session.timeout.ms: 6000, heartbeat.interval.ms: 1000, transactional.id: exact}
timeline:
  - {at: 13.7s, action: crash, target: [plain, exact], duration: 7s}
