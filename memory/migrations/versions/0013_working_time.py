"""How long a run has worked, apart from the time that it waited for a person."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute(
        """
        ALTER TABLE runs
            ADD COLUMN seconds_worked DOUBLE PRECISION NOT NULL DEFAULT 0,
            ADD COLUMN running_since TIMESTAMPTZ DEFAULT now()
        """
    )
    op.execute(
        """
        UPDATE runs SET
            seconds_worked = coalesce((
                SELECT extract(epoch FROM runs.updated_at - max(started_at))
                FROM steps WHERE run_id = runs.id AND task = 'OpenRun'
            ), 0),
            running_since = CASE WHEN status = 'running' THEN updated_at END
        """
    )
