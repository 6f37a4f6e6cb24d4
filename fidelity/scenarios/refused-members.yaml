description: >-
  Members that a group will not have: one too many on each protocol, one whose session is too short,
  and one with no offset and no rule for finding one.
duration: 30s
cluster:
  brokers: 1
  config: {group.max.size: 1, group.consumer.max.size: 1, group.initial.rebalance.delay.ms: 0}
topics:
  orders: {partitions: 2}
producers:
  app: {topics: [orders], rate: 2, keys: 4, limit: 10}
consumers:
  classic: &classic {topics: [orders], group: old, config: {auto.offset.reset: earliest}}
  extra-classic: {<<: *classic, start: 12s}
  newer: &newer {topics: [orders], group: new, config: {auto.offset.reset: earliest, group.protocol: consumer}}
  extra-newer: {<<: *newer, start: 12s}
  hasty: {topics: [orders], start: 2s, config: {session.timeout.ms: 4000, heartbeat.interval.ms: 1000}}
  strict: {topics: [orders], start: 2s, config: {auto.offset.reset: none}}
