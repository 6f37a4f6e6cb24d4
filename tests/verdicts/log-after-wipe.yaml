description: >-
  broker-2's disk is wiped and it is no longer a replica, so the report lists no log there.
duration: 90s
topics: {orders: {assignment: [[1, 2]]}}
producers: {app: {topics: [orders], rate: 2}}
timeline:
  - {at: 10s, action: wipe_disk, target: broker-2, duration: 40s}
  - {at: 25s, action: reassign, partition: orders/0, replicas: [1, 3]}
