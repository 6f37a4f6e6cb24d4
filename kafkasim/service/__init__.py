"""The HTTP service: one simulation, paced by the real clock, on one thread."""
