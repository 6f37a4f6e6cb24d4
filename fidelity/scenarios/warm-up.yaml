description: Makes each kind of JVM load the classes that it will need, so that they can be archived.
duration: 15s
cluster: {brokers: 2}
topics:
  events: {assignment: [[1, 2], [2, 1]]}
producers:
  app: {topics: [events], rate: 10, keys: 10}
consumers:
  reader: {topics: [events], commit_every: 5}
timeline:
  - {at: 10s, action: stop, target: broker-2}
