"""What the user has deleted leaves the database at once, unless something else still holds it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Integer, any_, delete, exists, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from memory import collections
from memory.database import Database
from memory.recollection import forgetting
from memory.search import vectors
from memory.sources import evidence, library
from memory.sources.blobs import delete_unused
from memory.tables.knowledge import blobs, documents, holdings, sources
from memory.tables.runs import records, runs


async def delete_run(db: Database, run_id: str) -> None:
    """Remove a run with its reports, records, memories, documents and what it has read."""
    await forgetting.forget_run(db, run_id)
    await library.drop(db, collections.docs(run_id))
    its = holdings.c.collection.in_([collections.run(run_id), collections.report(run_id)])
    async with db.begin() as connection:
        gone = delete(runs).where(runs.c.id == run_id).returning(runs.c.brief)
        brief = await connection.scalar(gone) or {}
        read = (
            await connection.scalars(delete(holdings).where(its).returning(holdings.c.source))
        ).all()
        # A project holds what its runs have read, for as long as one of them does.
        other = holdings.alias()
        await connection.execute(
            delete(holdings).where(
                holdings.c.collection == collections.project(brief.get("project", "")),
                holdings.c.source == _any_number(read),
                ~exists().where(
                    other.c.source == holdings.c.source,
                    ~other.c.collection.startswith(collections.project("")),
                ),
            )
        )
        if template := brief.get("template"):
            in_use = exists().where(runs.c.brief["template"].astext == template)
            await connection.execute(
                update(blobs).where(blobs.c.id == template, ~in_use).values(kept=False)
            )
    await evidence.discard(db, sources.c.number == _any_number(read))
    await erase_loose_documents(db)


async def drop_unclaimed_documents(db: Database, older_than: timedelta) -> None:
    """Delete the documents that a command uploaded for a run, if it never created that run."""
    prefix = collections.docs("")
    unclaimed = (
        select(documents.c.collection)
        .outerjoin(blobs, blobs.c.id == documents.c.blob)
        .where(documents.c.collection.startswith(prefix))
        .where(~exists().where(prefix + runs.c.id == documents.c.collection))
        .group_by(documents.c.collection)
        .having(func.max(blobs.c.stored_at) < func.now() - older_than)
    )
    async with db.begin() as connection:
        found = (await connection.scalars(unclaimed)).all()
    for collection in found:
        await library.drop(db, collection)


async def erase_loose_documents(db: Database) -> None:
    """Delete the bytes, tables, passages, vectors and memories of files that have been removed."""
    await forgetting.forget_removed_files(db)
    await evidence.discard(db, sources.c.kind == "document")
    described = func.split_part(records.c.key, "-", 2)
    async with db.begin() as connection:  # What the Reader said of a source goes with it.
        is_gone = ~exists().where(sources.c.id == described)
        await connection.execute(delete(records).where(records.c.key.startswith("about-"), is_gone))
    await delete_unused(db)
    await vectors.delete_unused(db)


def _any_number(numbers: Sequence[int]) -> ColumnElement[Any]:
    return any_(literal(list(numbers), ARRAY(Integer)))
