"""Which of a run's sources and addresses are public. A source is private unless it is marked."""

import asyncio
from collections.abc import Iterable

from sqlalchemy import ColumnElement, exists, func, select, update

from masthead.models.evidence import Reading
from memory import collections
from memory.database import Database
from memory.search.retrieval import Scope
from memory.sources import evidence
from memory.sources.evidence import any_of
from memory.tables.knowledge import holdings, passages, sources
from memory.tables.runs import cache, records

SNIPPETS = "snippets"  # The kind of record that holds a search's results.


def links_key(source_id: str) -> str:
    """Where the cache has the links of a page."""
    return f"links-{source_id}"


async def private_passages(db: Database, run_id: str, project: str) -> int:
    """How many private passages are within a run's reach."""
    query = select(func.sum(sources.c.passages)).where(_is_private_to(run_id, project))
    async with db.begin() as connection:
        return int(await connection.scalar(query) or 0)


async def private_texts(db: Database, run_id: str, project: str) -> list[str]:
    """All those passages, with their titles and headings."""
    query = select(sources.c.record["title"].astext, passages.c.locator, passages.c.text)
    query = query.join_from(sources, passages).where(_is_private_to(run_id, project))
    async with db.begin() as connection:
        return [text for row in await connection.execute(query) for text in row]


async def private_scope(db: Database, run_id: str, project: str) -> Scope:
    """The same passages, to be searched."""
    query = select(sources.c.id).where(_held_by(_read_by(run_id, project)), ~sources.c.is_public)
    async with db.begin() as connection:
        read = tuple(await connection.scalars(query))
    return Scope(collections.documents_of(run_id, project), read)


async def public_texts(db: Database, passage_ids: Iterable[str]) -> list[str]:
    """Those of these passages that are public, with what a prompt says of their pages."""
    about = [sources.c.record[name].astext for name in ("title", "publisher", "published")]
    query = select(*about, passages.c.text).join_from(sources, passages)
    query = query.where(passages.c.id == any_of(passage_ids), sources.c.is_public)
    async with db.begin() as connection:
        return [text for row in await connection.execute(query) for text in row if text]


async def save_public(db: Database, reading: Reading, collection: str) -> None:
    """Save a page of the public web. At no moment does the collection hold it unmarked."""
    indexed = await asyncio.to_thread(evidence.index, reading)
    async with db.begin() as connection:
        this = sources.c.number == await evidence.write(connection, indexed, [collection])
        await connection.execute(update(sources).where(this).values(is_public=True))


async def public_among(db: Database, source_ids: Iterable[str]) -> list[str]:
    query = select(sources.c.id).where(sources.c.id == any_of(source_ids), sources.c.is_public)
    async with db.begin() as connection:
        return list(await connection.scalars(query))


async def is_listed(db: Database, run_id: str, url: str) -> bool:
    """Whether one of the run's searches returned this address."""
    listed = exists().where(
        records.c.run_id == run_id,
        records.c.key.startswith(f"{SNIPPETS}-"),
        records.c.value["urls"].has_key(url),
    )
    async with db.begin() as connection:
        return bool(await connection.scalar(select(listed)))


async def is_linked_in_public(db: Database, run_id: str, project: str, url: str) -> bool:
    """Whether a public page that the run has read links to this address."""
    linking = select(sources.c.id).join(cache, cache.c.key == links_key("") + sources.c.id)
    linking = linking.where(_held_by(_read_by(run_id, project)), sources.c.is_public)
    async with db.begin() as connection:
        found = await connection.scalar(linking.where(cache.c.value.contains([{"url": url}])))
    return found is not None


async def pages_read(db: Database, run_id: str, project: str) -> dict[str, bool]:
    """The address of each page that the run or its project has read, and whether it is public."""
    query = select(sources.c.url, func.bool_or(sources.c.is_public)).group_by(sources.c.url)
    query = query.where(_held_by(_read_by(run_id, project)), sources.c.kind == "web")
    async with db.begin() as connection:
        return {row[0]: row[1] for row in await connection.execute(query)}


def _read_by(run_id: str, project: str) -> tuple[str, ...]:
    return collections.run(run_id), collections.report(run_id), collections.project(project)


def _is_private_to(run_id: str, project: str) -> ColumnElement[bool]:
    in_reach = (*_read_by(run_id, project), *collections.documents_of(run_id, project))
    return _held_by(in_reach) & ~sources.c.is_public


def _held_by(names: Iterable[str]) -> ColumnElement[bool]:
    held = select(holdings.c.source).where(holdings.c.collection.in_(list(names)))
    return sources.c.number.in_(held)
