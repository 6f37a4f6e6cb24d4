description: >-
  compare shows that session.timeout.ms=45000 leaves the group 380 records and 84 s behind at 100 s,
  against 4 records with 10000 and 25 with static members.
duration: 180s
topics: {orders: {partitions: 3, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 5, keys: 30, limit: 800}}
consumers: {worker: {topics: [orders], instances: 3, config: {auto.offset.reset: earliest, session.timeout.ms: 45000}}}
timeline:
  - {at: 20s, action: crash, target: worker-1, duration: 5s}
  - {at: 40s, action: crash, target: worker-2, duration: 5s}
  - {at: 60s, action: crash, target: worker-3, duration: 5s}
# compare --vary consumers.worker.config.session.timeout.ms=10000,45000
# compare --vary consumers.worker.config.group.instance.id=null,w
