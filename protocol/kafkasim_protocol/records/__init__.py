"""Record batches: the v2 format, compression and validation."""
