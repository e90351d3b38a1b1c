"""Changes to the schema, applied when a database is opened."""
