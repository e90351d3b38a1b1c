"""Writes reports as Markdown, and reads Markdown that users bring."""
