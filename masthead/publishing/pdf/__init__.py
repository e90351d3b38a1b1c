"""The PDF format and its fonts."""
