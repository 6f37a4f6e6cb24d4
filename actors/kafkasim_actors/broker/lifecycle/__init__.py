"""How a broker joins its cluster, hears of changes, and leaves."""
