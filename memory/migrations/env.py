"""Alembic's entry point. `Database.open` supplies the connection, its transaction and its lock."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table=context.config.attributes["version_table"],
)
context.run_migrations()
