"""The files that reports cite, and the PDFs that were fetched."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE cited_files (
            run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
            source INTEGER NOT NULL REFERENCES sources (number) ON DELETE CASCADE,
            name TEXT NOT NULL,
            blob TEXT NOT NULL REFERENCES blobs (id),
            PRIMARY KEY (run_id, source, name)
        )
    """)
    op.execute("CREATE INDEX ix_cited_files_blob ON cited_files (blob)")
    op.execute("CREATE INDEX ix_cited_files_source ON cited_files (source)")
    op.execute("""
        CREATE TABLE fetched_files (
            source INTEGER PRIMARY KEY REFERENCES sources (number) ON DELETE CASCADE,
            blob TEXT NOT NULL REFERENCES blobs (id)
        )
    """)
    op.execute("CREATE INDEX ix_fetched_files_blob ON fetched_files (blob)")
