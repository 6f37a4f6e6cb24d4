"""What actors run on: an asyncio loop over the kernel, processes, disks and requests."""
