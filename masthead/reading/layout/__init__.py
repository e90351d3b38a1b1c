"""Paragraphs, tables and formatting, in the form that the readers of all formats share."""
