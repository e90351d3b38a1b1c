"""What the user has set: options, the environment, `.env`, `masthead.toml` and task files."""
