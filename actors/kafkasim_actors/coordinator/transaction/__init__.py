"""The transaction coordinator (KIP-98, KIP-360 and KIP-890)."""
