description: >-
  The finding says that the only full copy was wiped, so waiting for it saves nothing.
duration: 120s
topics: {orders: {assignment: [[1, 2]], config: {unclean.leader.election.enable: true}}}
producers: {app: {topics: [orders], rate: 5, limit: 450, config: {acks: 1}}}
timeline:
  - {at: 5s, action: stop, target: broker-2, duration: 25s}
  - {at: 15s, action: wipe_disk, target: broker-1, duration: 60s}
