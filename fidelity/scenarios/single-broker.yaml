description: One node, and Kafka's default of three replicas for the offsets topic. No group ever forms.
duration: 20s
cluster:
  brokers: 1
  controllers: [1]
  config: {offsets.topic.replication.factor: 3}
topics:
  orders: {assignment: [[1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 100}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
