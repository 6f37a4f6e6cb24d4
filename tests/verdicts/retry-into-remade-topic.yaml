description: >-
  The first copies went with the deleted topic, so the new one holds each of its 10 records once and
  nothing is duplicated.
duration: 60s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 1, limit: 20, config: {request.timeout.ms: 10000}}}
timeline:
  - {at: 9.5s, action: isolate, target: brokers, from: app, one_way: true, duration: 8s}
  - {at: 15s, action: delete_topic, topic: orders}
expect: {records.duplicated: 0}
