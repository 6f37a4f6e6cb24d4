description: The offsets topic has one replica. While its broker is down, nobody commits or joins.
duration: 60s
cluster: {brokers: 3}
topics:
  __consumer_offsets: {assignment: [[1]], config: {cleanup.policy: compact}}
  orders: {assignment: [[2, 3]]}
producers:
  app: {topics: [orders], rate: 10, limit: 450}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
  audit: {topics: [orders], start: 15s, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 12s, action: crash, target: "coordinator:billing", duration: 22s}
