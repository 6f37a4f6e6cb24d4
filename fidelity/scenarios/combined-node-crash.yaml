description: Of three combined nodes, the one that is active controller, coordinator and leader crashes.
duration: 50s
cluster: {brokers: 3, controllers: [1, 2, 3]}
topics:
  __consumer_offsets: {assignment: [[1, 3, 2]], config: {cleanup.policy: compact}}
  orders: {assignment: [[1, 2, 3], [2, 3, 1]]}
producers:
  app: {topics: [orders], rate: 10, limit: 400, keys: 10}
consumers:
  billing: {topics: [orders], config: {auto.offset.reset: earliest}}
timeline:
  - {at: 12s, action: crash, target: controller, duration: 22s}
