"""Every format of a report, drawn from one document tree."""
