description: A producer whose connections hang gives up its metadata after a time, and then blocks in send().
duration: 40s
cluster: {brokers: 2}
topics:
  orders: {assignment: [[1, 2]]}
producers:
  app:
    topics: [orders]
    rate: 1
    config: {request.timeout.ms: 3000, metadata.recovery.rebootstrap.trigger.ms: 6000, max.block.ms: 2000}
  patient:
    topics: [orders]
    rate: 1
    config: {request.timeout.ms: 3000, metadata.recovery.strategy: none, max.block.ms: 2000}
timeline:
  - {at: 5.5s, action: isolate, target: [app, patient]}
