description: >-
  "orders, audit" is no legal topic name, so the file is refused with a hint about brackets.
duration: 20s
topics: {orders: {partitions: 1}, audit: {partitions: 1}}
producers: {app: {topics: [orders], rate: 2}}
consumers:
  worker:
    topics: orders, audit
