"""Many runs of one scenario, and the pools that run them."""
