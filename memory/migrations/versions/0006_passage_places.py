"""Where each passage is printed on its page, and which table it belongs to."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("ALTER TABLE passages ADD COLUMN boxes jsonb NOT NULL DEFAULT '[]'")
    op.execute("ALTER TABLE passages ADD COLUMN table_number integer")
