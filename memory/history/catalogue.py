"""Finds runs by project, status and text, a page at a time."""

from datetime import datetime

from sqlalchemy import (
    ColumnElement,
    Text,
    cast,
    func,
    literal,
    literal_column,
    select,
    tuple_,
    union,
)
from sqlalchemy.dialects.postgresql import JSONPATH

from masthead.models.base import Frozen
from masthead.models.brief import Status
from memory import collections
from memory.database import Database
from memory.tables.knowledge import documents, memories
from memory.tables.runs import runs

_SHOWN_CHARACTERS = 500
_HEADINGS = cast("$.sections[*].heading", JSONPATH)


class RunEntry(Frozen):
    run_id: str
    status: Status
    title: str  # Empty until the run has an outline.
    question: str  # Its first 500 characters.
    project: str
    version: int | None
    is_grid: bool
    created_at: datetime


async def entries(
    db: Database,
    *,
    project: str | None = None,
    status: Status | None = None,
    text: str = "",
    before: tuple[datetime, str] | None = None,
    limit: int,
) -> list[RunEntry]:
    """Newest first. Each word of `text` must be in the id, question, title or a heading."""
    question, title = runs.c.brief["question"].astext, runs.c.outline["title"].astext
    query = select(
        runs.c.id.label("run_id"),
        runs.c.status,
        func.coalesce(title, "").label("title"),
        func.left(question, _SHOWN_CHARACTERS).label("question"),
        runs.c.brief["project"].astext.label("project"),
        runs.c.version,
        func.coalesce(runs.c.brief["grid"].as_boolean(), False).label("is_grid"),
        runs.c.created_at,
    )
    if project is not None:
        query = query.where(runs.c.brief["project"].astext == project)
    if status is not None:
        query = query.where(runs.c.status == status)
    headings = func.jsonb_path_query_array(runs.c.outline, _HEADINGS)
    searched = _folded(func.concat_ws(" ", runs.c.id, question, title, headings))
    for word in text.split():
        query = query.where(func.strpos(searched, _folded(literal(word, Text))) > 0)
    if before:
        query = query.where(tuple_(runs.c.created_at, runs.c.id) < before)
    query = query.order_by(runs.c.created_at.desc(), runs.c.id.desc()).limit(limit)
    async with db.begin() as connection:
        return [RunEntry.model_validate(row._asdict()) for row in await connection.execute(query)]


def _folded(text: ColumnElement[str]) -> ColumnElement[str]:
    """Without case, accents and full-width forms, so that "cafe" finds "Café"."""
    parts = func.normalize(text, literal_column("NFKD"))
    bare = func.lower(func.regexp_replace(parts, "[\u0300-\u036f]", "", "g"))
    return func.replace(func.translate(bare, "øØłŁđĐı’‘", "oollddi''"), "ß", "ss")


async def projects(db: Database) -> list[str]:
    """Every project that has a run, a library or a memory."""
    prefix = collections.library("")
    query = union(
        select(runs.c.brief["project"].astext),
        select(func.substr(documents.c.collection, len(prefix) + 1)).where(
            documents.c.collection.startswith(prefix)
        ),
        select(memories.c.project),
    )
    async with db.begin() as connection:
        return sorted(filter(None, await connection.scalars(query)), key=str.casefold)
