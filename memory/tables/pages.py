"""The tables that were found on web pages."""

from sqlalchemy import Column, ForeignKey, LargeBinary, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from memory.tables.base import metadata
from memory.tables.knowledge import sources

page_tables = Table(
    "page_tables",
    metadata,
    Column("source", ForeignKey(sources.c.number, ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),  # In SQL.
    Column("record", JSONB, nullable=False),
    Column("rows", LargeBinary, nullable=False),
)
