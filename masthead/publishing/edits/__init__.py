"""The user's edits: making them, merging them, and carrying them into later editions."""
