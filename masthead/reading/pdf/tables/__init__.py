"""Finds the tables among the words of a page, with or without ruled lines."""
