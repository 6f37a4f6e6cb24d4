description: A topic that has had an election is deleted and made again, while a group with offsets in it reads on.
duration: 50s
cluster:
  brokers: 2
  config: {auto.create.topics.enable: false, group.initial.rebalance.delay.ms: 0}
topics:
  orders: {assignment: [[1, 2]]}
  __consumer_offsets: {assignment: [[2, 1]], config: {cleanup.policy: compact}}
producers:
  app: {topics: [orders], rate: 1, limit: 10}
  later: {topics: [orders], start: 25s, rate: 2, limit: 4}
consumers:
  reader: {topics: [orders], commit_every: 1, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 4.5s, action: reassign, partition: orders/0, replicas: [2]}
  - {at: 13s, action: delete_topic, topic: orders}
  - {at: 22s, action: create_topic, topic: orders, assignment: [[1, 2]]}
