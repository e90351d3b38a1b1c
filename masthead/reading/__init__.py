"""Turns pages and files into sources and their passages."""
