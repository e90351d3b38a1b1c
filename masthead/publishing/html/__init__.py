"""The HTML format, from which the PDF is also made."""
