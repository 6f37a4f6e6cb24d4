"""The controller actor, which also coordinates groups."""
