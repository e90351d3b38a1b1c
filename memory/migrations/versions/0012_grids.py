"""Grids, with their rows, their cells and the user's corrections."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE grids (
            run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
            plan JSONB NOT NULL,
            things JSONB NOT NULL DEFAULT '[]',
            estimate JSONB,
            revision BIGINT NOT NULL DEFAULT 0
        )
    """)
    op.execute("""
        CREATE TABLE grid_rows (
            run_id TEXT NOT NULL REFERENCES grids (run_id) ON DELETE CASCADE,
            id TEXT NOT NULL,
            position INTEGER,
            name TEXT NOT NULL,
            about TEXT NOT NULL,
            sources TEXT[] NOT NULL,
            basis TEXT NOT NULL,
            unreadable TEXT NOT NULL,
            note TEXT NOT NULL,
            failures INTEGER NOT NULL DEFAULT 0,
            revision BIGINT NOT NULL DEFAULT 0,
            PRIMARY KEY (run_id, id)
        )
    """)
    op.execute("""
        CREATE TABLE grid_cells (
            run_id TEXT NOT NULL,
            row_id TEXT NOT NULL,
            column_key TEXT NOT NULL,
            status TEXT NOT NULL,
            cell JSONB NOT NULL,
            PRIMARY KEY (run_id, row_id, column_key),
            FOREIGN KEY (run_id, row_id) REFERENCES grid_rows (run_id, id) ON DELETE CASCADE
        )
    """)
    op.execute("""
        CREATE TABLE grid_corrections (
            run_id TEXT NOT NULL REFERENCES grids (run_id) ON DELETE CASCADE,
            row_id TEXT NOT NULL,
            column_name TEXT NOT NULL,
            text TEXT NOT NULL,
            PRIMARY KEY (run_id, row_id, column_name)
        )
    """)
