"""What actors run on: a virtual clock, processes, a network and disks."""
