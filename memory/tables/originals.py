"""The files behind sources, which are kept so that a citation can open its own page."""

from sqlalchemy import Column, ForeignKey, Table, Text

from memory.tables.base import metadata
from memory.tables.knowledge import blobs, sources
from memory.tables.runs import runs

# By run, because two files with the same text are one source, and each run must get its own.
cited_files = Table(
    "cited_files",
    metadata,
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column(
        "source", ForeignKey(sources.c.number, ondelete="CASCADE"), primary_key=True, index=True
    ),
    Column("name", Text, primary_key=True),  # A query may have read several files.
    Column("blob", ForeignKey(blobs.c.id), nullable=False, index=True),
)

fetched_files = Table(
    "fetched_files",
    metadata,
    Column("source", ForeignKey(sources.c.number, ondelete="CASCADE"), primary_key=True),
    Column("blob", ForeignKey(blobs.c.id), nullable=False, index=True),
)
