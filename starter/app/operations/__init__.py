"""The team and its services."""
