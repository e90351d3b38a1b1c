"""Finding the memories that bear on a text, by keywords and by vector."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import Any

from sqlalchemy import ColumnElement, Row, Text, cast, func, literal, null, select, true
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.keywords import characters, keywords
from masthead.ranking.fusion import fuse
from memory.search import nearest
from memory.sources.evidence import any_of
from memory.tables.knowledge import memories, memory_vectors

MOST_QUERY_WORDS = 60
COMMON_WORD_ROWS = 1000
MOST_RANKED = 10_000
_MOST_PAIRED_WORDS = 8


@dataclass(frozen=True)
class Match:
    row: Row[Any]
    shared: float  # The share of the text's keywords that it holds, rare ones counting more.
    cosine: float | None
    score: float


def indexed_words(text: str) -> ColumnElement[Any]:
    words = sorted({*keywords(text), *characters(text)})
    return func.array_to_tsvector(literal(words, ARRAY(Text)))


async def matches(
    connection: AsyncConnection,
    text: str,
    among: ColumnElement[bool],
    *,
    model: str | None,
    vector: Sequence[float] | None,
    wanted: int,
    also: Sequence[str] = (),
) -> list[Match]:
    """The best matches by keywords and by vector, with the memories in `also`. Best first."""
    words = list(dict.fromkeys(keywords(text)))[:MOST_QUERY_WORDS]
    ids = {*also, *await _by_keywords(connection, words, among, wanted)}
    cosine: ColumnElement[Any] = null()
    if model is not None and vector is not None:
        ids.update(await _by_vector(connection, model, vector, among, wanted))
        cosine = (
            select(-nearest.distance(memory_vectors, vector))
            .where(memory_vectors.c.memory == memories.c.id)
            .where(nearest.of_model(memory_vectors, model, vector))
            .scalar_subquery()
        )
    found = await connection.execute(
        select(
            memories,
            cosine.label("cosine"),
            func.tsvector_to_array(memories.c.keywords).label("words"),
        ).where(memories.c.id == any_of(ids))
    )
    return _scored(found.all(), words)


async def _by_keywords(
    connection: AsyncConnection, words: Sequence[str], among: ColumnElement[bool], wanted: int
) -> Sequence[str]:
    if not words:
        return []
    # Ranking reads each row that matches, so a very common word does not qualify a row alone.
    common = await _common(connection, words)
    rare = [[word] for word in words if word not in common]
    anything = _tsquery([word] for word in words)
    filters = [anything]
    if common and len(words) > 1:
        pairs = combinations(common[:_MOST_PAIRED_WORDS], 2)
        filters.insert(0, _tsquery([*rare, *pairs]))

    found: list[str] = []
    for wording in filters:
        matching = (
            select(memories.c.id, func.ts_rank(memories.c.keywords, anything).label("rank"))
            .where(among, memories.c.keywords.bool_op("@@")(wording))
            .limit(MOST_RANKED)
            .subquery()
        )
        best = select(matching.c.id).order_by(matching.c.rank.desc(), matching.c.id).limit(wanted)
        found += await connection.scalars(best)
        if len(found) >= wanted:
            break
    return found


async def _common(connection: AsyncConnection, words: Sequence[str]) -> list[str]:
    """Those of the words that Postgres's statistics find in very many memories, rarest first."""
    found = await connection.scalars(
        sql("""
            SELECT word FROM pg_stats, unnest(
                CAST(CAST(most_common_elems AS text) AS text[]), most_common_elem_freqs
            ) AS frequent (word, share)
            WHERE (schemaname, tablename, attname) = (current_schema(), 'memories', 'keywords')
                AND word = ANY(:words)
                AND share * (SELECT reltuples FROM pg_class WHERE oid = to_regclass('memories'))
                    > :rows
            ORDER BY share, word
        """),
        {"words": list(words), "rows": COMMON_WORD_ROWS},
    )
    return list(found)


def _tsquery(alternatives: Iterable[Iterable[str]]) -> ColumnElement[Any]:
    """Keywords hold only letters and digits, so quotes are all the escaping that they need."""
    spelled = (" & ".join(f"'{word}'" for word in together) for together in alternatives)
    return cast(literal(" | ".join(spelled)), TSQUERY)


async def _by_vector(
    connection: AsyncConnection,
    model: str,
    vector: Sequence[float],
    among: ColumnElement[bool],
    wanted: int,
) -> Sequence[str]:
    distance = nearest.distance(memory_vectors, vector)
    query = select(memory_vectors.c.memory).where(nearest.of_model(memory_vectors, model, vector))
    some = select(memories.c.id).where(among).limit(nearest.EXACT_SCAN_LIMIT + 1).subquery()
    count = (await connection.execute(select(func.count()).select_from(some))).scalar_one()
    if count <= nearest.EXACT_SCAN_LIMIT or len(vector) > nearest.MOST_INDEXED_DIMENSIONS:
        query = query.join(memories).where(among).order_by(distance, memories.c.id)
    else:
        # The limit makes Postgres walk the index and test each vector's memory in turn.
        allowed = (
            select(memories.c.id)
            .where(memories.c.id == memory_vectors.c.memory, among)
            .limit(1)
            .correlate(memory_vectors)
            .lateral()
        )
        query = query.join(allowed, true()).where(memory_vectors.c.indexed).order_by(distance)
        await nearest.prefer_index(connection, wanted)
    return (await connection.scalars(query.limit(wanted))).all()


def _scored(rows: Sequence[Row[Any]], words: Sequence[str]) -> list[Match]:
    held = [set(row.words).intersection(words) for row in rows]
    frequency = Counter(word for own in held for word in own)
    rarity = {word: math.log(2 + len(rows) / (frequency[word] or len(rows) or 1)) for word in words}
    total = math.fsum(rarity.values()) or 1.0
    cosines = [row.cosine for row in rows if row.cosine is not None]
    middle = median(cosines) if cosines else 0.0
    found = []
    for row, own in zip(rows, held, strict=True):
        shared = math.fsum(rarity[word] for word in own) / total
        score = fuse(shared, middle if row.cosine is None else row.cosine)
        found.append(Match(row, shared, row.cosine, score))
    return sorted(found, key=lambda match: (-match.score, match.row.id))
