description: Without idempotence, a request to a frozen leader is sent again. One in flight keeps the order, and not the count.
duration: 30s
cluster: {brokers: 1}
topics:
  orders: {partitions: 1}
producers:
  app:
    topics: [orders]
    rate: 1
    limit: 15
    config: {enable.idempotence: false, max.in.flight.requests.per.connection: 1, request.timeout.ms: 3000}
timeline:
  - {at: 2.5s, action: freeze, target: broker-1, duration: 5.2s}
