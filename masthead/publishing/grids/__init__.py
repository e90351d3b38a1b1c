"""A grid as files, and as a table in a report."""
