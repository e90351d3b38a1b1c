"""Grids. A run has at most one, and deleting the run deletes all of it."""

from sqlalchemy import BigInteger, Column, ForeignKey, ForeignKeyConstraint, Integer, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from memory.tables.base import metadata
from memory.tables.runs import runs

grids = Table(
    "grids",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("plan", JSONB, nullable=False),
    Column("things", JSONB, nullable=False, server_default="[]"),
    Column("estimate", JSONB(none_as_null=True)),
    Column("revision", BigInteger, nullable=False, server_default="0"),
)

grid_rows = Table(
    "grid_rows",
    metadata,
    Column("run_id", Text, ForeignKey(grids.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("position", Integer),  # Null: the user has left it out, and may bring it back.
    Column("name", Text, nullable=False),
    Column("about", Text, nullable=False),
    Column("sources", ARRAY(Text), nullable=False),
    Column("basis", Text, nullable=False),
    Column("unreadable", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("revision", BigInteger, nullable=False, server_default="0"),
)

grid_cells = Table(
    "grid_cells",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("row_id", Text, primary_key=True),
    Column("column_key", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("cell", JSONB, nullable=False),
    ForeignKeyConstraint(
        ["run_id", "row_id"], [grid_rows.c.run_id, grid_rows.c.id], ondelete="CASCADE"
    ),
)

# These depend on no row or cell, so that they outlive any update.
grid_corrections = Table(
    "grid_corrections",
    metadata,
    Column("run_id", Text, ForeignKey(grids.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("row_id", Text, primary_key=True),
    Column("column_name", Text, primary_key=True),  # In lower case.
    Column("text", Text, nullable=False),
)
