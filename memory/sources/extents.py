"""How large saved sources and their passages are, found without loading their text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Integer, func, select

from masthead.models.evidence import Excerpt
from masthead.ranking.stretches import Extent
from memory.database import Database
from memory.sources.evidence import EXCERPTS, NOT_BLOCKED, any_of, excerpt_from
from memory.tables.knowledge import passages, sources

# A Chinese character is one token and three bytes. Four other characters are one token.
_CHARACTERS = func.length(passages.c.text, type_=Integer)
_CHINESE = (func.octet_length(passages.c.text, type_=Integer) - _CHARACTERS) // 2
_TOKENS = _CHINESE + (_CHARACTERS - _CHINESE + 3) // 4


class Size(NamedTuple):
    passages: int
    length: int  # In keywords.


async def of_passages(db: Database, source_ids: Iterable[str]) -> dict[str, list[Extent]]:
    """In order, for each of these sources that is not blocked and holds no query's rows."""
    query = (
        select(sources.c.id, passages.c.position, _TOKENS, passages.c.locator)
        .add_columns(passages.c.table_number)
        .join_from(passages, sources)
        .where(sources.c.id == any_of(source_ids), sources.c.kind != "query", NOT_BLOCKED)
        .order_by(sources.c.id, passages.c.position)
    )
    found: dict[str, list[Extent]] = {}
    async with db.begin() as connection:
        for source, *extent in await connection.execute(query):
            found.setdefault(source, []).append(Extent(*extent))
    return found


async def of_sources(db: Database, source_ids: Iterable[str]) -> dict[str, Size]:
    """Of the pages and documents among these that are not blocked."""
    query = select(sources.c.id, sources.c.passages, sources.c.length).where(
        sources.c.id == any_of(source_ids), sources.c.kind != "query", NOT_BLOCKED
    )
    async with db.begin() as connection:
        return {row.id: Size(row.passages, row.length) for row in await connection.execute(query)}


async def tokens_of(db: Database, source_ids: Iterable[str]) -> dict[str, int]:
    query = select(sources.c.id, func.sum(_TOKENS)).join_from(passages, sources)
    query = query.where(sources.c.id == any_of(source_ids)).group_by(sources.c.id)
    async with db.begin() as connection:
        return {source: int(tokens) for source, tokens in await connection.execute(query)}


async def at(db: Database, source_id: str, positions: Sequence[int]) -> list[Excerpt]:
    query = EXCERPTS.where(sources.c.id == source_id, passages.c.position.in_(positions))
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(passages.c.position))
    return [excerpt_from(row) for row in rows]


async def near_in_table(db: Database, passage_ids: Sequence[str], reach: int) -> list[Excerpt]:
    """The passages of the same table as one of these, at most `reach` places from it."""
    given = passages.alias()
    beside = (
        (given.c.source == passages.c.source)
        & (given.c.table_number == passages.c.table_number)
        & passages.c.position.between(given.c.position - reach, given.c.position + reach)
    )
    ids = select(passages.c.id).join(given, beside).where(given.c.id == any_of(passage_ids))
    async with db.begin() as connection:
        rows = await connection.execute(EXCERPTS.where(passages.c.id.in_(ids.correlate(None))))
    return [excerpt_from(row) for row in rows]
