"""The actors that are built on the client libraries."""
