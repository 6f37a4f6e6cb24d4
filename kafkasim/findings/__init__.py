"""What harm was done, and its story."""
