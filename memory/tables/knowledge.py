"""Evidence and its indexes, the library, and memories."""

from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, TSVECTOR

from memory.tables.base import metadata


def _time(name: str) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=func.now())


segments = Table(
    "segments",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("buckets", Integer, nullable=False),
    Column("size", Integer, nullable=False, index=True),
)

postings = Table(
    "postings",
    metadata,
    Column("segment", ForeignKey("segments.id", ondelete="CASCADE"), primary_key=True),
    Column("bucket", Integer, primary_key=True),
    Column("entries", LargeBinary, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Integer, Identity(), unique=True),  # Short, for the keyword index.
    Column("kind", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("addresses", ARRAY(Text), nullable=False),  # The blocklist rules that match it.
    Column("passages", Integer, nullable=False),
    Column("length", BigInteger, nullable=False),  # In keywords, over all its passages.
    Column("segment", ForeignKey("segments.id"), index=True),
    # Known to be on the public web. Any other source is private.
    Column("is_public", Boolean, nullable=False, server_default="false"),
    _time("seen_at"),
    Column("record", JSONB, nullable=False),
    Index("ix_sources_url", "url", postgresql_using="hash"),
)

passages = Table(
    "passages",
    metadata,
    Column("id", Text, primary_key=True),
    Column("source", ForeignKey("sources.number", ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("text_hash", Text(collation="C"), nullable=False, index=True),
    Column("locator", Text, nullable=False),
    Column("ocr", Boolean, nullable=False, server_default="false"),
    Column("boxes", JSONB, nullable=False, server_default="[]"),
    Column("table_number", Integer),
    Column("text", Text, nullable=False),
    UniqueConstraint("source", "position"),
)

holdings = Table(
    "holdings",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("source", ForeignKey("sources.number"), primary_key=True, index=True),
    _time("held_at"),
)

vectors = Table(
    "vectors",
    metadata,
    Column("text_hash", Text(collation="C"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("dimensions", Integer, nullable=False),
    Column("indexed", Boolean, nullable=False),
    Column("embedding", HALFVEC(), nullable=False),
    Index("ix_vectors_unindexed", "text_hash", postgresql_where=text("NOT indexed")),
)

query_vectors = Table(
    "query_vectors",
    metadata,
    Column("text_hash", Text(collation="C"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("embedding", ARRAY(Double), nullable=False),
    _time("stored_at"),
)

blocked_sources = Table(
    "blocked_sources",
    metadata,
    Column("rule", Text, primary_key=True),
    _time("blocked_at"),
)

blobs = Table(
    "blobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kept", Boolean, nullable=False),  # Never swept, though no document refers to it.
    _time("stored_at"),
    Column("data", LargeBinary, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),  # Names one version of the file.
    Column("slot", Text, nullable=False, unique=True),  # Names the file: its collection and path.
    Column("collection", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("blob", Text, nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    # Why a newer copy of the file could not be read. This earlier one stays in use meanwhile.
    Column("newer_unread", Text, nullable=False, server_default=""),
    Column("reader", Integer, nullable=False, server_default="1"),  # The version that read it.
    Column("source", ForeignKey("sources.number", ondelete="CASCADE"), index=True),
    Index("ix_documents_collection", "collection", "state"),
)

data_tables = Table(
    "data_tables",
    metadata,
    Column("blob", ForeignKey("blobs.id", ondelete="CASCADE"), primary_key=True),
    Column("file", Text, primary_key=True),  # The document's name, which says how it was read.
    Column("position", Integer, primary_key=True),
    Column("record", JSONB, nullable=False),
    Column("rows", LargeBinary, nullable=False),
)

memories = Table(
    "memories",
    metadata,
    Column("id", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False, index=True),  # A hash of its kind and wording.
    Column("tier", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("project", Text),
    Column("runs", ARRAY(Text), nullable=False),  # Those that learned it, earliest first.
    # The slots of the documents that it was learned from. It is erased with any of them.
    Column("files", ARRAY(Text), nullable=False, server_default="{}"),
    Column("is_public", Boolean, nullable=False, server_default="false"),
    Column("value", Double, nullable=False),
    _time("created_at"),
    _time("used_at"),
    _time("decayed_at"),
    Column("rewarded_at", DateTime(timezone=True)),
    Column("keywords", TSVECTOR, nullable=False),
    Column("text", Text, nullable=False),
    Index("ix_memories_project", "project", "kind", "value", "created_at"),
    Index(
        "ix_memories_keywords",
        "keywords",
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
    ),
)

memory_vectors = Table(
    "memory_vectors",
    metadata,
    Column("memory", ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("dimensions", Integer, nullable=False),
    Column("indexed", Boolean, nullable=False),
    Column("embedding", HALFVEC(), nullable=False),
)
