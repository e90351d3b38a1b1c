"""The sources that one run may no longer use: those excluded, and those replaced by a newer file.

Nothing is deleted, since earlier versions of the report cite them. The run's brief says what the
user did, so a refresh that reads an old file again does not bring it back.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, select

from masthead.models.brief import Addition, Brief
from memory import collections
from memory.database import Database
from memory.sources.blocklist import FILE
from memory.sources.evidence import any_of
from memory.tables.knowledge import documents, holdings, sources

_FILE = sources.c.record["file"].astext


async def withdrawn(db: Database, run_id: str, brief: Brief) -> frozenset[str]:
    """Their ids. The result of a query is withdrawn with any file that it read."""
    excluded = {rule.removeprefix(FILE) for rule in brief.excluded if rule.startswith(FILE)}
    added = await read_additions(db, run_id, brief.added)
    if not (brief.excluded or added):
        return frozenset()
    latest = {each.name: each for each, _ in added}
    current = {source for each, source in added if each.edition == latest[each.name].edition}

    def is_withdrawn(row: Row[*tuple[Any, ...]]) -> bool:
        if not set(brief.excluded).isdisjoint(row.addresses):
            return True
        if row.kind == "document":
            return row.file in excluded or (row.file in latest and row.id not in current)
        read = f", {row.file}, "  # A query's result lists the files that it read.
        stale = (name for name, each in latest.items() if row.seen_at < each.at)
        return row.kind == "query" and any(f", {name}, " in read for name in (*excluded, *stale))

    in_reach = (
        collections.run(run_id),
        collections.report(run_id),
        collections.project(brief.project),
        *collections.documents_of(run_id, brief.project),
    )
    held = select(holdings.c.source).where(holdings.c.collection.in_(in_reach))
    query = select(
        sources.c.id, sources.c.kind, sources.c.addresses, sources.c.seen_at, _FILE.label("file")
    ).where(
        sources.c.number.in_(held),
        (sources.c.kind == "query")
        | (any_of([*excluded, *latest]) == _FILE)
        | sources.c.addresses.overlap(list(brief.excluded)),
    )
    async with db.begin() as connection:
        return frozenset(row.id for row in await connection.execute(query) if is_withdrawn(row))


async def read_additions(
    db: Database, run_id: str, added: Sequence[Addition]
) -> list[tuple[Addition, str]]:
    """The added files that have been read, in order, each with its source's id.

    A file that cannot be read is left out, and so it replaces nothing.
    """
    files = [each for each in added if each.path]
    if not files:
        return []
    query = (
        select(documents.c.path, sources.c.id)
        .join(sources)
        .where(documents.c.collection == collections.docs(run_id))
        .where(documents.c.path == any_of(each.path for each in files))
    )
    async with db.begin() as connection:
        read = {row.path: row.id for row in await connection.execute(query)}
    return [(each, read[each.path]) for each in files if each.path in read]
