"""Reads values as people write them, and says where one is wrong."""
