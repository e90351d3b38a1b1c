"""`masthead check`."""
