"""The coordinators that a broker hosts, each on an internal topic."""
