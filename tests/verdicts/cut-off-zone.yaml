description: >-
  With two of its three replicas in the isolated rack, orders/0 takes no acks=all write for about
  100 s, which counts as unwritable and gets a finding.
duration: 150s
cluster:
  brokers: [{id: 1, rack: a}, {id: 2, rack: a}, {id: 3, rack: b}, {id: 4, rack: c}]
  config: {min.insync.replicas: 2}
topics: {orders: {assignment: [[3, 1, 2]]}}
producers: {app: {topics: [orders], rate: 2, config: {delivery.timeout.ms: 30000, request.timeout.ms: 10000}}}
timeline:
  - {at: 20s, action: isolate, target: "rack:a", duration: 100s}
expect:
  findings: {min: 1}
  partitions.orders/0.unwritable_seconds: {min: 60, max: 130}
