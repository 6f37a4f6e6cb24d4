"""What a run shows: snapshots, events, the ledger of records, and the report."""
