"""Saved sources and their passages, and the collections that hold them."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    Text,
    any_,
    delete,
    exists,
    func,
    literal,
    select,
    text,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.evidence import Excerpt, Passage, Reading, Source
from masthead.text import clean
from memory.database import Database, lock
from memory.search import postings, vectors
from memory.sources import blobs, blocklist
from memory.tables import knowledge as tables

_SWEEP_BATCH = 200

_sources, _passages, _holdings = tables.sources, tables.passages, tables.holdings
_NOT_A_BLOCKED_FILE = _sources.c.number.not_in(blocklist.DOCUMENT_SOURCES)
_rules = func.array(select(tables.blocked_sources.c.rule).scalar_subquery())
NOT_BLOCKED = ~_sources.c.addresses.overlap(_rules) & _NOT_A_BLOCKED_FILE
EXCERPTS: Select[Any] = select(_passages, _sources.c.record, _sources.c.passages).join_from(
    _passages, _sources
)


@dataclass(frozen=True)
class PreparedReading:
    """A reading that is ready to be written."""

    source: Source
    passages: list[Passage]
    entries: postings.Entries
    length: int


async def save(db: Database, reading: Reading, collections: Sequence[str] = ()) -> None:
    """Saving a source again marks it as fresh. It keeps its first record and `retrieved_at`."""
    indexed = await asyncio.to_thread(index, reading)
    async with db.begin() as connection:
        await write(connection, indexed, collections)


def index(reading: Reading) -> PreparedReading:
    passages = list({passage.id: passage for passage in reading.passages}.values())
    return PreparedReading(
        reading.source, passages, *postings.entries_of(reading.source.title, passages)
    )


async def write(
    connection: AsyncConnection, indexed: PreparedReading, collections: Sequence[str]
) -> int:
    """Save within the caller's transaction, and return the source's number."""
    source = indexed.source
    saved = await connection.execute(
        insert(_sources)
        .values(
            id=source.id,
            kind=source.kind,
            url=_page(source.url),
            addresses=blocklist.addresses(source.url),
            passages=len(indexed.passages),
            length=indexed.length,
            record={name: _storable(value) for name, value in source.model_dump().items()},
        )
        .on_conflict_do_update(index_elements=["id"], set_={"seen_at": func.now()})
        .returning(_sources.c.number, _sources.c.segment)
    )
    number, segment = saved.one()
    if segment is None:
        await _write_passages(connection, number, indexed)
    else:
        await _add_places(connection, indexed.passages)
    if collections:
        rows = [{"collection": name, "source": number} for name in sorted(set(collections))]
        await connection.execute(insert(_holdings).values(rows).on_conflict_do_nothing())
    return int(number)


async def hold(db: Database, collection: str, source_ids: Iterable[str]) -> None:
    """Add saved sources to a collection. Unknown ids are passed over."""
    known = (
        select(literal(collection), _sources.c.number)
        .where(_sources.c.id == any_of(source_ids))
        .order_by(_sources.c.number)  # Writers that lock in one order cannot deadlock.
        .with_for_update(read=True, key_share=True)
    )
    async with db.begin() as connection:
        await connection.execute(
            insert(_holdings).from_select(["collection", "source"], known).on_conflict_do_nothing()
        )


async def release(db: Database, collection: str) -> None:
    async with db.begin() as connection:
        await empty(connection, collection)


async def empty(connection: AsyncConnection, collection: str) -> None:
    """Empty a collection, within the caller's transaction."""
    await lock(connection, collection)
    await connection.execute(delete(_holdings).where(_holdings.c.collection == collection))


async def held(db: Database, collection: str) -> list[str]:
    """The ids of a collection's sources, without the documents that are blocked."""
    query = select(_sources.c.id).join(_holdings).where(_holdings.c.collection == collection)
    async with db.begin() as connection:
        return sorted(await connection.scalars(query.where(_NOT_A_BLOCKED_FILE)))


async def blocked_in(db: Database, collection: str) -> frozenset[str]:
    """The ids of a collection's pages and documents that have been blocked since."""
    query = select(_sources.c.id).join(_holdings).where(_holdings.c.collection == collection)
    async with db.begin() as connection:
        return frozenset(await connection.scalars(query.where(~NOT_BLOCKED)))


async def excerpts(db: Database, passage_ids: Iterable[str]) -> dict[str, Excerpt]:
    """By id, in the order asked for. Unknown ids are left out."""
    wanted = list(passage_ids)
    async with db.begin() as connection:
        rows = await connection.execute(EXCERPTS.where(_passages.c.id == any_of(wanted)))
    found = {row.id: excerpt_from(row) for row in rows}
    return {id_: found[id_] for id_ in wanted if id_ in found}


async def sources(db: Database, source_ids: Iterable[str]) -> list[Source]:
    """In the order asked for. Unknown ids are left out."""
    wanted = dict.fromkeys(source_ids)
    query = select(_sources.c.id, _sources.c.record).where(_sources.c.id == any_of(wanted))
    async with db.begin() as connection:
        found = {row.id: row.record for row in await connection.execute(query)}
    return [Source.model_validate(found[id_]) for id_ in wanted if id_ in found]


async def with_one_page(db: Database, source_ids: Iterable[str]) -> tuple[str, ...]:
    """Those of these sources that have all their text on a first page or slide."""
    query = (
        select(_sources.c.id)
        .join(_passages)
        .where(_sources.c.id == any_of(source_ids))
        .group_by(_sources.c.id)
        .having(func.bool_and(_passages.c.locator.in_(("page 1", "slide 1"))))
    )
    async with db.begin() as connection:
        return tuple(sorted(await connection.scalars(query)))


async def passages_of(db: Database, source_id: str, limit: int) -> list[Excerpt]:
    """The first passages of a source, in order."""
    query = EXCERPTS.where(_sources.c.id == source_id).order_by(_passages.c.position).limit(limit)
    async with db.begin() as connection:
        return [excerpt_from(row) for row in await connection.execute(query)]


async def whole(db: Database, source_ids: Iterable[str], most: int) -> list[Excerpt]:
    """All the passages of those sources that have at most `most`, in order."""
    query = EXCERPTS.where(_sources.c.id == any_of(source_ids), _sources.c.passages <= most)
    async with db.begin() as connection:
        rows = await connection.execute(query.order_by(_sources.c.id, _passages.c.position))
    return [excerpt_from(row) for row in rows]


async def size(db: Database, source_ids: Iterable[str]) -> int:
    """How many passages these sources have together."""
    query = select(func.sum(_sources.c.passages)).where(_sources.c.id == any_of(source_ids))
    async with db.begin() as connection:
        return int(await connection.scalar(query) or 0)


async def neighbours(db: Database, passage_ids: Iterable[str]) -> list[Excerpt]:
    """The passages just before and just after each."""
    given = _passages.alias()
    beside = _passages.c.position.in_([given.c.position - 1, given.c.position + 1])
    query = EXCERPTS.join(given, (given.c.source == _passages.c.source) & beside)
    async with db.begin() as connection:
        rows = await connection.execute(query.where(given.c.id == any_of(passage_ids)))
    return [excerpt_from(row) for row in rows]


async def following(
    db: Database, passage_ids: Sequence[str], pattern: str, each: int
) -> list[Excerpt]:
    """After each passage, the next few of its source that match a regular expression."""
    if not passage_ids:
        return []
    given, later = _passages.alias(), _passages.alias()
    matching = (
        select(later.c.id)
        .where(later.c.source == given.c.source, later.c.position > given.c.position)
        .where(later.c.text.regexp_match(pattern))
        .order_by(later.c.position)
        .limit(each)
        .lateral()
    )
    ids = select(matching.c.id).join_from(given, matching, true())
    query = EXCERPTS.where(_passages.c.id.in_(ids.where(given.c.id == any_of(passage_ids))))
    async with db.begin() as connection:
        return [excerpt_from(row) for row in await connection.execute(query)]


async def recent_source(db: Database, url: str, max_age: timedelta) -> Source | None:
    """The version of a page that was seen last, unless it is too old or blocked."""
    query = (
        select(_sources.c.record)
        .where(_sources.c.kind == "web", _sources.c.url == _page(url), NOT_BLOCKED)
        .where(_sources.c.seen_at > func.now() - max_age)
        .order_by(_sources.c.seen_at.desc(), _sources.c.id)
        .limit(1)
    )
    async with db.begin() as connection:
        record = await connection.scalar(query)
    return None if record is None else Source.model_validate(record)


async def sweep(db: Database, older_than: timedelta) -> int:
    """Delete the sources that nothing holds and nobody has seen lately, and count them.

    Vectors and uploaded files that nothing needs go too, and the indexes are tidied.
    """
    swept = await discard(db, _sources.c.seen_at < func.now() - older_than)
    await blobs.delete_unused(db, tables.blobs.c.stored_at < func.now() - older_than)
    await vectors.tidy(db, older_than)
    await postings.merge(db)
    return swept


async def discard(db: Database, which: ColumnElement[bool]) -> int:
    """Delete those of these sources that nothing holds, and count them."""
    discarded = 0
    while batch := await _discard_some(db, which):
        discarded += batch
    return discarded


def excerpt_from(row: Row[Any]) -> Excerpt:
    """From a row of `EXCERPTS`."""
    source = Source.model_validate(row.record)
    passage = Passage(
        id=row.id,
        source=source.id,
        text=row.text,
        locator=row.locator,
        ocr=row.ocr,
        boxes=row.boxes,
        table=row.table_number,
    )
    return Excerpt(
        passage=passage, source=source, position=row.position, source_passages=row.passages
    )


def any_of(values: Iterable[str]) -> ColumnElement[Any]:
    """One parameter however many values there are, where `IN` would need one for each."""
    return any_(literal(list(values), ARRAY(Text)))


async def _write_passages(
    connection: AsyncConnection, number: int, indexed: PreparedReading
) -> None:
    rows = [
        (
            p.id,
            vectors.text_hash(p.text),
            clean(p.locator),
            clean(p.text),
            p.ocr,
            [box.model_dump() for box in p.boxes],
            p.table,
        )
        for p in indexed.passages
    ]
    # JSON, because the driver is slow to escape long texts in an array.
    await connection.execute(
        text("""
            INSERT INTO passages
                (source, position, id, text_hash, locator, text, ocr, boxes, table_number)
            SELECT :source, place - 1, passage->>0, passage->>1, passage->>2, passage->>3,
                CAST(passage->>4 AS boolean), passage->5, CAST(passage->>6 AS integer)
            FROM jsonb_array_elements(CAST(:rows AS jsonb))
                WITH ORDINALITY AS given (passage, place)
        """),
        {"source": number, "rows": json.dumps(rows, ensure_ascii=False)},
    )
    indexed.entries["source"] = number
    segment = await postings.write(connection, indexed.entries)
    await connection.execute(
        update(_sources).where(_sources.c.number == number).values(segment=segment)
    )


async def _add_places(connection: AsyncConnection, passages: Sequence[Passage]) -> None:
    """Give boxes to passages that were saved without them, by a release that kept none."""
    rows = [(p.id, [box.model_dump() for box in p.boxes], p.table) for p in passages if p.boxes]
    if rows:
        await connection.execute(
            text("""
                UPDATE passages SET boxes = passage->1, table_number = CAST(passage->>2 AS integer)
                FROM jsonb_array_elements(CAST(:rows AS jsonb)) AS given (passage)
                WHERE id = passage->>0 AND boxes = '[]'
            """),
            {"rows": json.dumps(rows)},
        )


async def _discard_some(db: Database, which: ColumnElement[bool]) -> int:
    unheld = ~exists().where(_holdings.c.source == _sources.c.number)
    stale = (
        select(_sources.c.number)
        .where(unheld, which)
        .order_by(_sources.c.segment)
        .limit(_SWEEP_BATCH)
        .with_for_update(skip_locked=True)
    )
    async with db.begin() as connection:
        await lock(connection, postings.LOCK)
        numbers = (await connection.scalars(stale)).all()
        # Checked again, since one may have joined a collection just before it was locked.
        gone = delete(_sources).where(_sources.c.number.in_(numbers), unheld)
        segments = (await connection.scalars(gone.returning(_sources.c.segment))).all()
        for segment in set(segments):
            await postings.rewrite(connection, [segment])
    return len(segments)


def _page(url: str) -> str:
    return clean(url).partition("#")[0]


def _storable(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_storable(item) for item in value]
    return clean(value) if isinstance(value, str) else value
