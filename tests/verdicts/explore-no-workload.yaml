description: >-
  explore refuses or warns, since nothing is written and so nothing can be lost.
duration: 30s
topics: {orders: {partitions: 1, replication_factor: 1}}
# No expect, because one would replace explore's own test.
