description: >-
  A warning says that a consumer with enable.auto.commit false and no commit_every never commits.
duration: 60s
topics: {orders: {partitions: 1, replication_factor: 3}}
producers: {app: {topics: [orders], rate: 2}}
consumers: {worker: {topics: [orders], config: {auto.offset.reset: earliest, enable.auto.commit: false}}}
