"""Leading and following."""
