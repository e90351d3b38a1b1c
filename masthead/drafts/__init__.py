"""A model's Markdown into statements and patches, and back."""
