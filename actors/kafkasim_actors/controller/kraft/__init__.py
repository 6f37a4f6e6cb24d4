"""The controller as a node of its own, with its log replicated by Raft."""
