"""The files behind a run's sources. One that is cited stays for as long as its run does."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sqlalchemy import Select, Text, cast, exists, func, literal, select
from sqlalchemy.dialects.postgresql import JSONPATH, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.brief import Brief
from masthead.models.evidence import Excerpt, Source
from masthead.text import one_line
from memory import collections
from memory.database import Database
from memory.sources import blobs, evidence
from memory.sources.document_uses import IS_FROM_THE_DOCUMENT
from memory.tables import knowledge as tables
from memory.tables.knowledge import documents, holdings, passages, sources
from memory.tables.originals import cited_files, fetched_files
from memory.tables.runs import runs


class KeptFile(NamedTuple):
    name: str
    blob: str


async def keep(connection: AsyncConnection, run_id: str, source_ids: Iterable[str]) -> None:
    """Keep the user's files behind these cited sources, whatever becomes of the library's copies.

    Call it in the transaction that stores the citations.
    """
    found = _documents_behind(run_id).where(sources.c.id == evidence.any_of(source_ids))
    found = found.with_for_update(read=True, key_share=True, of=(tables.blobs, sources))
    columns = ["run_id", "source", "name", "blob"]
    await connection.execute(
        insert(cited_files).from_select(columns, found).on_conflict_do_nothing()
    )


async def keep_fetched(db: Database, source_id: str, data: bytes) -> None:
    """Keep a fetched PDF for as long as its passages are kept."""
    blob = blobs.id_of(data)
    saved = select(sources.c.number, literal(blob)).where(sources.c.id == source_id)
    async with db.begin() as connection:
        await blobs.store(connection, blob, data)
        await connection.execute(
            insert(fetched_files).from_select(["source", "blob"], saved).on_conflict_do_nothing()
        )


async def files_of(db: Database, run_id: str, source: Source) -> list[KeptFile]:
    """A document's file, a fetched PDF, or the files that a query read. Empty if none is kept."""
    this = sources.c.id == source.id
    async with db.begin() as connection:
        if source.kind == "web":
            blob = await connection.scalar(select(fetched_files.c.blob).join(sources).where(this))
            return [KeptFile(_name_of_fetched(source.url), blob)] if blob else []
        cited = select(cited_files).join(sources).where(this, cited_files.c.run_id == run_id)
        rows = (await connection.execute(cited)).all()
        # A report of an earlier release may cite a file that is still there.
        rows = rows or (await connection.execute(_documents_behind(run_id).where(this))).all()
    by_name = {row.name: KeptFile(row.name, row.blob) for row in reversed(rows)}
    return sorted(by_name.values())


async def source_of_run(db: Database, run_id: str, brief: Brief, source_id: str) -> Source | None:
    """The source, if it is within this run's reach."""
    reach = (
        collections.run(run_id),
        collections.report(run_id),
        collections.project(brief.project),
        *collections.documents_for(run_id, brief),
    )
    is_held = exists().where(
        holdings.c.source == sources.c.number, holdings.c.collection.in_(reach)
    )
    async with db.begin() as connection:
        query = select(sources.c.record).where(sources.c.id == source_id, is_held)
        record = await connection.scalar(query)
    return None if record is None else Source.model_validate(record)


async def stretch(db: Database, source_id: str, start: int, end: int) -> list[Excerpt]:
    """A source's passages from position `start` up to `end`, in order."""
    query = evidence.EXCERPTS.where(
        sources.c.id == source_id, passages.c.position >= start, passages.c.position < end
    )
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(passages.c.position))
    return [evidence.excerpt_from(row) for row in rows]


def _documents_behind(run_id: str) -> Select[str, int, str, str]:
    """Of files with one name, the last to be added comes first, and the library's copy last."""
    project = select(runs.c.brief["project"].astext).where(runs.c.id == run_id).scalar_subquery()
    added_in = func.jsonb_path_query_first(
        select(runs.c.brief).where(runs.c.id == run_id).scalar_subquery(),
        cast("$.added[*] ? (@.path == $path).edition", JSONPATH),
        func.jsonb_build_object(cast("path", Text), documents.c.path),
    )
    own = documents.c.collection == collections.docs(run_id)
    in_library = documents.c.collection == func.concat(collections.library(""), project)
    was_read = documents.c.source == sources.c.number
    was_queried = (sources.c.kind == "query") & IS_FROM_THE_DOCUMENT
    return (
        select(literal(run_id), sources.c.number, documents.c.name, documents.c.blob)
        .join_from(sources, documents, was_read | was_queried)
        .join(tables.blobs, tables.blobs.c.id == documents.c.blob)
        .where(own | in_library, documents.c.state == "indexed")
        .order_by(own.desc(), added_in.desc().nulls_last(), documents.c.path)
    )


def _name_of_fetched(url: str) -> str:
    name = one_line(PurePosixPath(unquote(urlsplit(url).path)).name, 120) or "page"
    return name if name.lower().endswith(".pdf") else f"{name}.pdf"
