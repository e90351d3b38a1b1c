"""The files and folders that a run was given, for a refresh to read again."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("ALTER TABLE runs ADD COLUMN document_paths JSONB")
