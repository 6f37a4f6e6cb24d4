description: >-
  Findings name the limit that each producer met, max.request.size for default-limit and
  message.max.bytes for raised-limit.
duration: 20s
cluster: {brokers: 1}
topics: {orders: {partitions: 1}}
producers:
  default-limit: {topics: [orders], rate: 1, record_size: 2MB}
  raised-limit: {topics: [orders], rate: 1, record_size: 2MB, config: {max.request.size: 5000000}}
expect: {findings: {min: 1}}
