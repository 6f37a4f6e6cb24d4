description: A rack that holds two of three controllers is cut off, and fences the brokers outside it.
duration: 60s
cluster:
  brokers: [{id: 1, rack: a}, {id: 2, rack: b}, {id: 3, rack: b}]
  controllers: [{id: 1}, {id: 101, rack: a}, {id: 102, rack: b}]
topics:
  orders: {assignment: [[2, 1], [1, 3]]}
producers:
  app: {topics: [orders], rate: 10, limit: 80, keys: 10}
timeline:
  - {at: 12s, action: isolate, target: "rack:a", duration: 22s}
