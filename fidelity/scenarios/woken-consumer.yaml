description: A consumer sleeps through its session, and asks a frozen leader where its coordinator is.
duration: 45s
cluster: {brokers: 2, config: {broker.session.timeout.ms: 4000, broker.heartbeat.interval.ms: 500}}
topics:
  orders: {assignment: [[1, 2]]}
  __consumer_offsets: {assignment: [[2, 1]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [orders], rate: 4, limit: 12}
consumers:
  reader:
    topics: [orders]
    commit_every: 1
    config: {session.timeout.ms: 6000, heartbeat.interval.ms: 1000, auto.offset.reset: earliest}
timeline:
  - {at: 6.6s, action: freeze, target: broker-1}
  - {at: 8.8s, action: freeze, target: reader, duration: 9s}
