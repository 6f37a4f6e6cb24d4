"""The controller as a guest of every broker, with its records in ZooKeeper."""
