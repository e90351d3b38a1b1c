"""Word and PowerPoint 97 to 2003, and RTF."""
