"""The consumer actor: an application, and a client that behaves as the Java one."""
