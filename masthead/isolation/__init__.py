"""Runs parsers in processes that can be killed, so that no file can stop the work."""
