"""Many runs of one scenario: side by side, or under random faults."""
