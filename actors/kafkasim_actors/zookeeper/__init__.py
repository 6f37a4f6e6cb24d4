"""The ZooKeeper actor, which stands for a whole ensemble."""
