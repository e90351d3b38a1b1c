"""What runs draw on: documents, memories and sources."""
