"""The broker actor."""
