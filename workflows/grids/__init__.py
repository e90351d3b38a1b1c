"""Filling a grid: a run of its own, or part of a report's."""
