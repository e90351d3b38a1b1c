"""Every operation, as typed functions that return values and raise errors. Nothing is printed."""
