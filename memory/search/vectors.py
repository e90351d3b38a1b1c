"""Embeddings, kept by model and by the hash of their text, so that none is paid for twice."""

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import (
    ColumnElement,
    Integer,
    Table,
    Text,
    any_,
    cast,
    delete,
    exists,
    func,
    literal,
    select,
    text,
    tuple_,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert

from masthead.models.evidence import Passage
from masthead.text import clean, digest
from memory.database import Database
from memory.search import nearest
from memory.tables.knowledge import documents, holdings, passages, query_vectors, sources, vectors

# Later rows of a long table are found by keywords and SQL, and embedded only if a run wants them.
EMBEDDED_ROWS = 500
_INDEXING_BATCH = 500
_ROW = cast(func.substring(passages.c.locator, r"rows? (\d{1,9})[-\d]*$"), Integer)
_IS_EMBEDDED_AHEAD = func.coalesce(_ROW, 0) <= EMBEDDED_ROWS
_vectors = vectors  # `store` has an argument of that name.


def text_hash(text: str) -> str:
    return digest(clean(text), length=20)


async def unembedded(
    db: Database,
    model: str,
    *,
    passage_ids: Iterable[str] | None = None,
    collection: str | None = None,
    paths: Sequence[str] = (),
    limit: int,
) -> list[Passage]:
    """Passages whose text this model has not embedded. `paths` narrows a collection."""
    query = (
        select(passages.c.id, sources.c.id.label("source"), passages.c.text, passages.c.locator)
        .join_from(passages, sources)
        .where(_lacks_vector(model))
        .order_by(passages.c.source, passages.c.position)
        .limit(limit)
    )
    if passage_ids is not None:
        query = query.where(passages.c.id == any_(literal(list(passage_ids), ARRAY(Text))))
    if collection is not None:
        query = query.join(holdings).where(holdings.c.collection == collection, _IS_EMBEDDED_AHEAD)
    if paths:
        beginnings = literal([f"{path.rstrip('/')}/" for path in paths], ARRAY(Text))
        named = (documents.c.path + "/").self_group().bool_op("^@")(any_(beginnings))
        theirs = select(documents.c.source).where(documents.c.collection == collection, named)
        query = query.where(sources.c.number.in_(theirs))
    async with db.begin() as connection:
        return [Passage(**row) for row in (await connection.execute(query)).mappings()]


async def unembedded_documents(db: Database, model: str, collection: str) -> list[str]:
    """The paths of the documents with a passage that this model has still to embed."""
    own = passages.c.source == documents.c.source
    query = select(documents.c.path).where(
        documents.c.collection == collection,
        exists().where(own, _IS_EMBEDDED_AHEAD, _lacks_vector(model)),
    )
    async with db.begin() as connection:
        return list(await connection.scalars(query))


def _lacks_vector(model: str) -> ColumnElement[bool]:
    return ~exists().where(vectors.c.text_hash == passages.c.text_hash, vectors.c.model == model)


async def store(
    db: Database,
    model: str,
    passages: Sequence[Passage],
    vectors: Sequence[Sequence[float]],
    *,
    indexed: bool,
) -> None:
    """Store passages' vectors. Unindexed ones are far quicker to store, but slower to search."""
    by_hash = {text_hash(p.text): vector for p, vector in zip(passages, vectors, strict=True)}
    # Sorted, since writers that lock in one order cannot deadlock.
    rows = [(key, len(by_hash[key]), nearest.unit(by_hash[key])) for key in sorted(by_hash)]
    for dimensions in {len(vector) for vector in vectors} if indexed else ():
        await nearest.ensure_index(db, _vectors, model, dimensions)
    async with db.begin() as connection:
        await connection.execute(
            text("""
                INSERT INTO vectors (model, text_hash, dimensions, indexed, embedding)
                SELECT :model, given->>0, CAST(given->1 AS integer),
                    :indexed AND CAST(given->1 AS integer) <= :most, CAST(given->>2 AS halfvec)
                FROM jsonb_array_elements(CAST(:rows AS jsonb)) AS given
                ON CONFLICT DO NOTHING
            """),
            {
                "model": model,
                "indexed": indexed,
                "most": nearest.MOST_INDEXED_DIMENSIONS,
                "rows": json.dumps(rows),
            },
        )


async def cached(db: Database, model: str, texts: Iterable[str]) -> dict[str, list[float]]:
    """The remembered vectors of queries, exactly as they were given."""
    hashes = {query: text_hash(query) for query in texts}
    wanted = select(query_vectors.c.text_hash, query_vectors.c.embedding).where(
        query_vectors.c.model == model, query_vectors.c.text_hash.in_(list(hashes.values()))
    )
    async with db.begin() as connection:
        found = {row.text_hash: row.embedding for row in await connection.execute(wanted)}
    return {query: found[key] for query, key in hashes.items() if key in found}


async def remember(
    db: Database, model: str, texts: Sequence[str], vectors: Sequence[Sequence[float]]
) -> None:
    by_hash = {text_hash(query): vector for query, vector in zip(texts, vectors, strict=True)}
    rows = [
        {"model": model, "text_hash": key, "embedding": list(map(float, by_hash[key]))}
        for key in sorted(by_hash)
    ]
    if rows:
        async with db.begin() as connection:
            await connection.execute(insert(query_vectors).on_conflict_do_nothing(), rows)


async def tidy(db: Database, older_than: timedelta) -> None:
    """Delete the vectors of deleted passages and old queries, and index those that stay."""
    await delete_unused(db)
    await _delete(db, query_vectors, query_vectors.c.stored_at < func.now() - older_than)
    await index_all(db)


async def delete_unused(db: Database) -> None:
    await _delete(db, vectors, ~exists().where(passages.c.text_hash == vectors.c.text_hash))


async def _delete(db: Database, table: Table, which: ColumnElement[bool]) -> None:
    key = (table.c.text_hash, table.c.model)
    free = select(*key).where(which).with_for_update(skip_locked=True)
    async with db.begin() as connection:
        await connection.execute(delete(table).where(tuple_(*key).in_(free)))


async def index_all(db: Database) -> None:
    """Move vectors into the index, so that a project's growing evidence stays quick to search."""
    waiting = ~vectors.c.indexed & (vectors.c.dimensions <= nearest.MOST_INDEXED_DIMENSIONS)
    async with db.begin() as connection:
        kinds = await connection.execute(
            select(vectors.c.model, vectors.c.dimensions).where(waiting).distinct()
        )
    for model, dimensions in kinds:
        await nearest.ensure_index(db, vectors, model, dimensions)
        own = (vectors.c.model == model) & (vectors.c.dimensions == dimensions)
        batch = select(vectors.c.text_hash).where(own, waiting).limit(_INDEXING_BATCH)
        locked = func.array(batch.with_for_update(skip_locked=True).scalar_subquery())
        step = update(vectors).where(own, vectors.c.text_hash == any_(locked)).values(indexed=True)
        moved = _INDEXING_BATCH
        while moved == _INDEXING_BATCH:
            async with db.begin() as connection:
                moved = (await connection.execute(step)).rowcount
