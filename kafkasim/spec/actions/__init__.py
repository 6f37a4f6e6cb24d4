"""The faults and changes, as data. `world/` knows how to apply them."""
