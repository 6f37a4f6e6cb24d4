"""Scenarios and actions as plain data: reading, validating and writing them."""
