"""The record of runs, and what workers share to coordinate."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    func,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from memory.tables.base import metadata


def _run_id(*, primary_key: bool = True) -> Column[str]:
    key = ForeignKey("runs.id", ondelete="CASCADE")
    return Column("run_id", Text, key, primary_key=primary_key)


def _now(name: str) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=func.now())


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False, server_default="")


def _count(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, server_default="0")


runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("brief", JSONB, nullable=False),
    Column("status", Text, nullable=False, server_default="running"),
    Column("cause", JSONB(none_as_null=True)),
    Column("outline", JSONB),
    Column("outline_state", Text, nullable=False, server_default="proposed"),
    Column("memories", JSONB, nullable=False, server_default="[]"),
    Column("windows", JSONB, nullable=False, server_default="{}"),
    Column("document_paths", JSONB),  # As they were given. The first release kept none.
    Column("version", Integer),
    Column("started_on", Date, nullable=False),
    Column("seconds_worked", Double, nullable=False, server_default="0"),
    Column("running_since", DateTime(timezone=True), server_default=func.now()),
    _now("created_at"),
    _now("updated_at"),
)

records = Table(
    "records",
    metadata,
    _run_id(),
    Column("key", Text, primary_key=True),
    Column("value", JSONB, nullable=False),
)

steps = Table(
    "steps",
    metadata,
    _run_id(),
    Column("key", Text, primary_key=True),
    _text("task"),
    _text("part"),
    _text("agent"),
    _text("capability"),
    _text("summary"),
    _text("state"),
    _text("reason"),
    _text("preview"),
    _count("attempt"),
    _count("strikes"),
    _count("reserved_tokens"),
    Column("reserved_usd", Float, nullable=False, server_default="0"),
    _now("queued_at"),
    _now("started_at"),
    _now("updated_at"),
    Column("ended_at", DateTime(timezone=True)),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Text, primary_key=True),
    _run_id(primary_key=False),
    _text("step"),
    _text("agent"),
    _text("kind"),
    _text("service"),
    _now("started_at"),
    Column("seconds", Float, nullable=False),
    Column("ok", Boolean, nullable=False),
    Column("cached", Boolean, nullable=False),
    Column("probe", Boolean, nullable=False),
    _count("tokens_in"),
    _count("tokens_out"),
    Column("cost_usd", Float),
    Index("calls_by_run", "run_id"),
    Index("calls_by_service", "service", "started_at"),
)

messages = Table(
    "messages",
    metadata,
    Column("seq", BigInteger, Identity(), primary_key=True),
    _run_id(primary_key=False),
    Column("id", Text, nullable=False),
    Column("envelope", JSONB, nullable=False),
    _now("at"),
    UniqueConstraint("run_id", "id", name="messages_once"),
)

reports = Table(
    "reports",
    metadata,
    _run_id(),
    Column("version", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("report", JSONB, nullable=False),
    Column("makeup", JSONB, nullable=False),
    _now("created_at"),
)

files = Table(
    "files",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("format", Text, primary_key=True),
    Column("data", LargeBinary),  # Null: the file is made from the report at each export.
    ForeignKeyConstraint(
        ["run_id", "version"], ["reports.run_id", "reports.version"], ondelete="CASCADE"
    ),
)

cache = Table(
    "cache",
    metadata,
    Column("key", Text, primary_key=True),
    _run_id(primary_key=False),  # Deleting a run also deletes what it left here.
    Column("value", JSONB, nullable=False),
    Column("expires_at", DateTime(timezone=True), nullable=False),
    Index("cache_by_run", "run_id"),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("capabilities", ARRAY(Text), nullable=False),
    _text("release"),
    _now("beat_at"),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("slot", Integer, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires_at", DateTime(timezone=True), nullable=False),
)
