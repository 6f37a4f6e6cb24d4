description: >-
  A stalled finding names orders/1, which the group cannot read while it keeps up with the other two
  partitions.
duration: 200s
topics: {orders: {assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2]]}}
producers: {app: {topics: [orders], rate: 3, keys: 30}}
consumers: {worker: {topics: [orders], config: {auto.offset.reset: earliest}}}
timeline:
  - {at: 10s, action: isolate, target: worker, from: broker-2}
expect: {findings.0.kind: stalled}
