"""The controller's records and the image that they build, and where ZooKeeper keeps them."""
