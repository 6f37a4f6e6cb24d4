"""A producer library that behaves as the Java one."""
