"""The commands and their options. Each one imports its work only when it is run."""
