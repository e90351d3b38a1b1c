"""Word, PowerPoint and OpenDocument files, which are zip archives of XML."""
