description: >-
  With one of two brokers down, a topic that needs both is asked for. Another producer names a
  partition that its topic does not have.
duration: 40s
cluster: {brokers: 2, config: {default.replication.factor: 2, num.partitions: 1}}
topics:
  orders: {assignment: [[1]]}
producers:
  early: {topics: [wanted], start: 11s, rate: 0.25, limit: 3, config: {max.block.ms: 2000}}
  astray: {topics: [orders], partition: 1, start: 1s, rate: 0.25, limit: 2, config: {max.block.ms: 2000}}
timeline:
  - {at: 2.5s, action: stop, target: broker-2}
