"""The nodes of one run, and the means to act on them."""
