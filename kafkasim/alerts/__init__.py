"""Tries Prometheus's alerting rules on a run. Prometheus's own engine evaluates them."""
