"""Decides which words of a query may go to a search engine. docs/privacy.md has the rules."""
