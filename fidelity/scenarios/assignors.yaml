description: Two topics that do not divide evenly, a member that joins late and one that leaves.
duration: 50s
cluster: {brokers: 1}
topics:
  clicks: {partitions: 5}
  views: {partitions: 4}
producers:
  site: {topics: [clicks, views], rate: 10, keys: 20, limit: 400}
consumers:
  worker: {topics: [clicks, views], group: app, instances: 3, config: {auto.offset.reset: earliest}}
  late: {topics: [clicks], group: app, start: 13s, config: {auto.offset.reset: earliest}}
timeline:
  - {at: 33s, action: stop, target: worker-2}
