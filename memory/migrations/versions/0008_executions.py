"""Whose release the open work is, which executions may work, and each report's schedule."""

from alembic import op

revision = "0008"
down_revision = "0007"

_CHANGES = """
CREATE TABLE release (name TEXT PRIMARY KEY, left_open JSONB);
CREATE TABLE admissions (ticket TEXT PRIMARY KEY, execution TEXT NOT NULL);
CREATE INDEX admissions_by_execution ON admissions (execution);
CREATE TABLE schedules (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    seconds BIGINT NOT NULL,
    since TIMESTAMP WITH TIME ZONE NOT NULL
);
ALTER TABLE workers ADD COLUMN release TEXT NOT NULL DEFAULT '';
ALTER TABLE runs DROP COLUMN nudge;
INSERT INTO release (name) SELECT '0.2.0'
WHERE EXISTS (SELECT FROM runs) OR EXISTS (SELECT FROM documents) OR EXISTS (SELECT FROM workers)
"""


def upgrade() -> None:
    """A database that has been used is marked as 0.2.0's, so that its open work is carried over."""
    for statement in _CHANGES.split(";"):
        op.execute(statement)
