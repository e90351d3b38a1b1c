"""The embedded services: Temporal, PostgreSQL, a worker and a local model."""
