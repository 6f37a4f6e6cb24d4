"""One replica's log on disk."""
