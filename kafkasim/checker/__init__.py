"""Watches a run, and keeps its own account of every record."""
