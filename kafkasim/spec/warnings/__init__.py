"""Settings that defeat themselves, which can be told before a run."""
