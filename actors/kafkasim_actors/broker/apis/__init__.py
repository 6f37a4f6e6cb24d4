"""A broker's answers, in a file for each request."""
