"""Reads reports from files: a report.json, our own edited Markdown, or anybody else's."""
