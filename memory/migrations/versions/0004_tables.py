"""The tables of documents, as typed rows."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE data_tables (
            blob TEXT NOT NULL REFERENCES blobs (id) ON DELETE CASCADE,
            file TEXT NOT NULL,
            position INTEGER NOT NULL,
            record JSONB NOT NULL,
            rows BYTEA NOT NULL,
            PRIMARY KEY (blob, file, position)
        )
    """)
