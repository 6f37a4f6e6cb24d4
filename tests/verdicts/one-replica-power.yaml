description: >-
  When every broker loses power, only flush.messages=1 is offered, which takes the loss from 100
  records to 0.
duration: 80s
topics: {orders: {partitions: 1, replication_factor: 1}}
producers: {app: {topics: [orders], rate: 5}}
timeline:
  - {at: 20s, action: power_loss, target: brokers, duration: 20s}
