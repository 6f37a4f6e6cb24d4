"""Coordinators: state machines over records, which know nothing of their host."""
