"""From a citation to the file's own page. Whatever opens a file here runs in a parser's process."""
