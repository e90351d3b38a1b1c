"""The DOCX format."""
