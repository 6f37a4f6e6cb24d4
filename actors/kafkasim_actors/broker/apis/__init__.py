"""A broker's answers, in a file for each request.

`routing.py` leads from a request to its file. A request that has no file here is the controller's
to answer, and `forwarding.py` passes it on.
"""
