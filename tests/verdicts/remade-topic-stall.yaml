description: >-
  A stalled finding says that the group has read none of the new topic's 240 records in 120 s.
duration: 300s
topics: {orders: {assignment: [[1, 2, 3]]}}
producers: {app: {topics: [orders], rate: 2}}
consumers: {worker: {topics: [orders], config: {auto.offset.reset: earliest}}}
timeline:
  - {at: 10s, action: stop, target: broker-1, duration: 5s}
  - {at: 180s, action: delete_topic, topic: orders}
expect: {findings.0.kind: stalled}
