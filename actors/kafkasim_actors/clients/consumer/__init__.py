"""A consumer library that behaves as the Java one."""
