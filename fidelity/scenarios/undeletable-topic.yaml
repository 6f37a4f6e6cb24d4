description: With delete.topic.enable=false, the deletion is refused and the clients notice nothing.
duration: 20s
cluster: {brokers: 1, config: {delete.topic.enable: false}}
topics:
  orders: {partitions: 1}
producers:
  app: {topics: [orders], rate: 1, limit: 15}
timeline:
  - {at: 4.5s, action: delete_topic, topic: orders}
