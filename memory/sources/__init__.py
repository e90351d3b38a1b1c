"""Saved sources, the user's files and their tables."""
