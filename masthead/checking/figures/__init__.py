"""Quantities, units, dates and arithmetic."""
