"""The group coordinator: a state machine over records, hosted by the controller."""
