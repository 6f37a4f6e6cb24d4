description: Two consumers read from the follower in their rack, which is then cut off from the leader.
duration: 50s
cluster:
  brokers: [{id: 1, rack: a}, {id: 2, rack: b}]
  config:
    replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector
    replica.lag.time.max.ms: 3000
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app: {topics: [orders], rate: 10, limit: 25, start: 21s}
  late: {topics: [orders], rate: 10, limit: 25, start: 41s}
consumers:
  stays: {topics: [orders], config: {auto.offset.reset: earliest, client.rack: b, auto.commit.interval.ms: 500}}
  returns: {topics: [orders], config: {auto.offset.reset: earliest, client.rack: b, auto.commit.interval.ms: 500, metadata.max.age.ms: 3000}}
timeline:
  - {at: 31s, action: isolate, target: broker-2, from: [broker-1]}
