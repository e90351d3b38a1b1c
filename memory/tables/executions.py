"""What Postgres knows of Temporal's executions: whose release they are, and which may work."""

from sqlalchemy import BigInteger, Column, DateTime, ForeignKey, Index, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from memory.tables.base import metadata

# At most one row.
release = Table(
    "release",
    metadata,
    Column("name", Text, primary_key=True),
    Column("left_open", JSONB),  # What the next release has found, until it has carried it over.
)

admissions = Table(
    "admissions",
    metadata,
    Column("ticket", Text, primary_key=True),
    Column("execution", Text, nullable=False),
    Index("admissions_by_execution", "execution"),
)

schedules = Table(
    "schedules",
    metadata,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seconds", BigInteger, nullable=False),
    Column("since", DateTime(timezone=True), nullable=False),
)
