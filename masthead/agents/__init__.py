"""The agents. Each module holds one agent's instructions, its prompt and the form of its reply."""
