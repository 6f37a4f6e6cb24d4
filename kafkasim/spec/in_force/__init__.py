"""The topics, clients and settings that a scenario has at each moment, worked out with no run.

Faults are left out, and a change takes effect at once.
"""
