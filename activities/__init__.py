"""Temporal activities: one outside call each."""
