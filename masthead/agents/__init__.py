"""The team. An agent is its instructions, its reply and the function that builds its prompt."""
