description: A broker that has begun to shut down, and has left the ISR, copies nothing more.
duration: 20s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  burst: {topics: [orders], start: 6.3s, rate: 10, limit: 40}
timeline:
  - {at: 5s, action: stop, target: broker-1}
