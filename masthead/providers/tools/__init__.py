"""The user's own tools, which the Researcher may call."""
