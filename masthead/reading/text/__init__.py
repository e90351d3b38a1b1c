"""Plain text, Markdown, JSON, email and EPUB."""
