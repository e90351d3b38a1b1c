"""The tables of fetched pages, as typed rows."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE page_tables (
            source INTEGER NOT NULL REFERENCES sources (number) ON DELETE CASCADE,
            name TEXT NOT NULL,
            record JSONB NOT NULL,
            rows BYTEA NOT NULL,
            PRIMARY KEY (source, name)
        )
    """)
