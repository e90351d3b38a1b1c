"""Erases memories, together with every trace of them in other tables.

Only the table of memories holds their text. Runs and reports list them by id.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, any_, delete, func, literal, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.text import clean
from memory.database import Database, lock
from memory.recollection.memory_search import indexed_words
from memory.search.vectors import text_hash
from memory.sources.evidence import any_of
from memory.tables.knowledge import documents, memories, memory_vectors, query_vectors
from memory.tables.runs import cache

LOCK = "memories"  # Every writer holds it, so that a merge of duplicates sees the last write.

_WITHOUT_THEM = """(
    SELECT coalesce(jsonb_agg(note), '[]') FROM jsonb_array_elements({notes}) AS note
    WHERE note->>'id' <> ALL(:ids)
)"""
_LISTS_ONE = "EXISTS (SELECT FROM jsonb_array_elements({notes}) AS n WHERE n->>'id' = ANY(:ids))"


async def forget(db: Database, id: str) -> bool:
    """Erase one memory. A hash of its wording stays, so that no run learns it again."""
    this = (memories.c.id == clean(id).strip().lower()) & (memories.c.state != "forgotten")
    async with db.begin() as connection:
        await lock(connection, LOCK)
        found = (await connection.execute(select(memories).where(this))).all()
        await _erase_traces(connection, found)
        await connection.execute(
            update(memories)
            .where(this)
            .values(state="forgotten", text="", keywords=indexed_words(""), runs=[], files=[])
        )
    return bool(found)


async def forget_run(db: Database, run_id: str) -> None:
    """Erase what this run learned, unless another run learned it too."""
    its = literal(run_id) == any_(memories.c.runs)
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await erase(connection, its & (func.cardinality(memories.c.runs) == 1))
        await connection.execute(
            update(memories).where(its).values(runs=func.array_remove(memories.c.runs, run_id))
        )


async def forget_removed_files(db: Database) -> None:
    """Erase the memories that were learned from a file which is no longer stored."""
    stored = select(func.count()).where(documents.c.slot == any_(memories.c.files))
    needed = func.cardinality(memories.c.files)
    async with db.begin() as connection:
        await lock(connection, LOCK)
        await erase(connection, (needed > 0) & (stored.scalar_subquery() < needed))


async def erase(connection: AsyncConnection, which: ColumnElement[bool]) -> int:
    """Delete these memories and count them. The caller holds `LOCK`."""
    gone = (await connection.execute(delete(memories).where(which).returning(memories))).all()
    await _erase_traces(connection, gone)
    return len(gone)


async def _erase_traces(connection: AsyncConnection, gone: Sequence[Row[Any]]) -> None:
    if not gone:
        return
    ids = [memory.id for memory in gone]
    await connection.execute(delete(memory_vectors).where(memory_vectors.c.memory == any_of(ids)))
    hashes = any_of(text_hash(memory.text) for memory in gone)
    await connection.execute(delete(query_vectors).where(query_vectors.c.text_hash == hashes))

    of_run, of_report = {"notes": "memories"}, {"notes": "report->'memories'"}
    readers = await connection.scalars(
        text(
            f"UPDATE runs SET memories = {_WITHOUT_THEM.format(**of_run)} "
            f"WHERE {_LISTS_ONE.format(**of_run)} RETURNING id"
        ),
        {"ids": ids},
    )
    remaining = _WITHOUT_THEM.format(**of_report)
    await connection.execute(
        text(
            f"UPDATE reports SET report = jsonb_set(report, '{{memories}}', {remaining}) "
            f"WHERE {_LISTS_ONE.format(**of_report)}"
        ),
        {"ids": ids},
    )
    # A cached reply may be the one that stated the memory, or one that quotes it.
    involved = any_of([*readers, *(run_id for memory in gone for run_id in memory.runs)])
    await connection.execute(
        delete(cache).where(cache.c.run_id == involved, cache.c.key.startswith("chat-"))
    )
