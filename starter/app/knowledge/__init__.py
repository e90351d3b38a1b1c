"""The work of the commands for documents, memories and sources."""
