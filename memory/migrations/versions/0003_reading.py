"""Passages that were read by OCR, and the version of the reader that read each document."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("ALTER TABLE passages ADD COLUMN ocr boolean NOT NULL DEFAULT false")
    op.execute("ALTER TABLE documents ADD COLUMN reader integer NOT NULL DEFAULT 1")
