description: An unclean election in the offsets topic rewinds a group, and the next consumer reads it all again.
duration: 70s
cluster:
  brokers: 3
  config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}
topics:
  __consumer_offsets:
    assignment: [[1, 2]]
    config: {cleanup.policy: compact, unclean.leader.election.enable: true}
  orders: {assignment: [[3]]}
producers:
  app: {topics: [orders], rate: 10, limit: 220}
consumers:
  first:
    topics: [orders]
    group: billing
    stop: 26s
    commit_every: 10
    config: {auto.offset.reset: earliest, session.timeout.ms: 10000}
  second:
    topics: [orders]
    group: billing
    start: 53s
    commit_every: 10
    config: {auto.offset.reset: earliest, session.timeout.ms: 10000}
timeline:
  - {at: 8500ms, action: crash, target: broker-2, duration: 24s}
  - {at: 28s, action: crash, target: broker-1}
