"""Finds saved passages by keyword and by vector."""
