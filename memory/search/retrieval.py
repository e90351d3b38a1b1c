"""Hybrid search over saved passages: BM25 and vector similarity, fused by score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    ColumnElement,
    Integer,
    any_,
    cast,
    func,
    literal,
    select,
    text,
    true,
    tuple_,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.keywords import keywords
from masthead.models.evidence import Excerpt
from masthead.ranking.fusion import fuse
from memory.database import Database
from memory.search import nearest, postings
from memory.sources.evidence import EXCERPTS, NOT_BLOCKED, any_of, excerpt_from
from memory.tables.knowledge import holdings, passages, sources, vectors

K1, B = 1.2, 0.75  # BM25's usual constants.
CANDIDATES = 100  # From each of keywords and vectors, at the least.
MOST_QUERY_TERMS = 300
MOST_TIES = 1000  # At most so many passages that tie for the last place are ordered by id.

# A passage's key within a search: its source's number in the high half, its position in the low.
Scores = dict[int, float]
_LOW_HALF = 2**32


@dataclass(frozen=True)
class Scope:
    """The sources of some collections, together with some named ones."""

    collections: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    seen_within: timedelta | None = None  # Leaves out older pages, but never documents.
    without: frozenset[str] = frozenset()  # Sources to leave out.


@dataclass(frozen=True)
class Query:
    text: str
    vector: Sequence[float] | None = None


@dataclass(frozen=True)
class _Corpus:
    """The sources in a scope. Only they count for word statistics, and other runs' do not."""

    numbers: Sequence[int]
    segments: Sequence[int]
    passages: int
    length: int


async def search(
    db: Database,
    query: Query,
    scope: Scope,
    *,
    model: str | None,
    limit: int,
    shortlist: Sequence[str] | None = None,
) -> list[Excerpt]:
    """The best passages, scored from 0 to 1. Those with no vector rank by their keywords.

    With a `shortlist` of passage ids, only their vectors are used, so that the result does not
    depend on what else has been embedded.
    """
    wanted = max(CANDIDATES, limit)
    async with db.begin() as connection:
        # One snapshot, or a merge of segments between two statements would hide passages.
        await connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        corpus = await _resolve(connection, scope)
        if corpus is None or limit < 1:
            return []
        matches = await _match(connection, query.text, corpus)
        scores = matches.best(wanted)
        cosines: Scores = {}
        if model is not None and query.vector is not None:
            cosines = await _cosines(
                connection, model, query.vector, corpus, scores, wanted, shortlist
            )
        if cosines:
            scores |= matches.of(cosines)
            # A passage with no vector gets the median cosine, which neither helps nor harms.
            middle = median(cosines.values())
            scores = {key: fuse(own, cosines.get(key, middle)) for key, own in scores.items()}
        return await _excerpts(connection, scores, cosines, limit)


async def _resolve(connection: AsyncConnection, scope: Scope) -> _Corpus | None:
    members = (
        select(holdings.c.source)
        .where(holdings.c.collection == any_of(scope.collections))
        .union_all(select(sources.c.number).where(sources.c.id == any_of(scope.sources)))
    )
    query = select(
        func.array_agg(sources.c.number),
        func.array_agg(sources.c.segment.distinct()),
        func.sum(sources.c.passages),
        func.sum(sources.c.length),
    ).where(sources.c.number.in_(members), NOT_BLOCKED)
    if scope.without:
        query = query.where(~(sources.c.id == any_of(scope.without)))
    if scope.seen_within is not None:
        fresh = sources.c.seen_at > func.now() - scope.seen_within
        query = query.where(fresh | (sources.c.kind == "document"))
    numbers, segments, count, length = (await connection.execute(query)).one()
    return _Corpus(numbers, segments, count, int(length)) if count else None


@dataclass(frozen=True)
class _Matches:
    """The keyword score of every passage that has one, in the order of their keys."""

    keys: NDArray[np.int64]
    scores: NDArray[np.float64]

    def best(self, count: int) -> Scores:
        order = np.argsort(-self.scores, kind="stable")[: count + MOST_TIES]
        if len(order) > count:
            order = order[self.scores[order] >= self.scores[order[count - 1]]]
        return dict(zip(self.keys[order].tolist(), self.scores[order].tolist(), strict=True))

    def of(self, keys: Iterable[int]) -> Scores:
        scores = dict.fromkeys(keys, 0.0)
        found = np.isin(self.keys, list(scores))
        scores.update(zip(self.keys[found].tolist(), self.scores[found].tolist(), strict=True))
        return scores


async def _match(connection: AsyncConnection, query: str, corpus: _Corpus) -> _Matches:
    """BM25, as a share of what a passage full of all the query's words would score."""
    terms = sorted(set(postings.term_ids(list(dict.fromkeys(keywords(query)))[:MOST_QUERY_TERMS])))
    entries = await postings.read(connection, corpus.segments, terms)
    entries = entries[np.isin(entries["source"], corpus.numbers)]
    term = np.searchsorted(terms, entries["term"])
    frequency = np.bincount(term, minlength=len(terms))
    rarity = np.log1p((corpus.passages - frequency + 0.5) / (frequency + 0.5))
    relative_length = entries["length"] * (corpus.passages / max(corpus.length, 1))
    saturation = entries["count"] / (entries["count"] + K1 * (1 - B + B * relative_length))
    keys, passage = np.unique(
        entries["source"].astype(np.int64) * _LOW_HALF + entries["position"], return_inverse=True
    )
    scores = np.bincount(passage, rarity[term] * saturation) / (rarity.sum() or 1.0)
    # Rounded, since the order of a sum changes its last bits, and equal passages must tie.
    return _Matches(keys, scores.round(9))


async def _cosines(
    connection: AsyncConnection,
    model: str,
    vector: Sequence[float],
    corpus: _Corpus,
    matched: Scores,
    wanted: int,
    shortlist: Sequence[str] | None,
) -> Scores:
    """The similarity of the nearest passages, and of those that matched by keyword."""
    distance = nearest.distance(vectors, vector).label("distance")
    own = nearest.of_model(vectors, model, vector)
    same_text = vectors.c.text_hash == passages.c.text_hash
    numbers = select(func.unnest(_integers(corpus.numbers)))
    in_scope = passages.c.source.in_(numbers)
    compared = select(passages.c.source, passages.c.position, distance).where(own, same_text)

    if shortlist is not None:
        queries = [compared.where(in_scope, passages.c.id == any_of(shortlist))]
    elif corpus.passages <= nearest.EXACT_SCAN_LIMIT:
        queries = [compared.where(in_scope)]
    else:
        # The limit makes Postgres walk the index and look up each vector's passages in turn,
        # and the `+ 0` makes it look them up by their text.
        places = (
            select(passages.c.source, passages.c.position)
            .where(same_text, passages.c.source + 0 == any_(func.array(numbers.scalar_subquery())))
            .limit(wanted)
            .correlate(vectors)
            .lateral()
        )
        walked = select(places, distance).join_from(vectors, places, true())
        queries = [
            walked.where(own, vectors.c.indexed).order_by(distance).limit(wanted),
            compared.where(in_scope, ~vectors.c.indexed).order_by(distance).limit(wanted),
            compared.where(_at(matched)),
        ]
        await nearest.prefer_index(connection, wanted)

    found: Scores = {}
    for query in queries:
        rows = await connection.execute(query)
        found |= {source * _LOW_HALF + position: -away for source, position, away in rows}
    closest = set(sorted(found, key=lambda key: (-found[key], key))[:wanted])
    return {key: cosine for key, cosine in found.items() if key in closest or key in matched}


async def _excerpts(
    connection: AsyncConnection, scores: Scores, cosines: Scores, limit: int
) -> list[Excerpt]:
    if not scores:
        return []
    lowest = sorted(scores.values(), reverse=True)[:limit][-1]
    best = [key for key, score in scores.items() if score >= lowest and score > 0]
    rows = {
        row.source * _LOW_HALF + row.position: row
        for row in await connection.execute(EXCERPTS.where(_at(best)))
    }
    return [
        excerpt_from(rows[key]).but(score=scores[key], similarity=cosines.get(key))
        for key in sorted(rows, key=lambda key: (-scores[key], rows[key].id))[:limit]
    ]


def _at(keys: Iterable[int]) -> ColumnElement[bool]:
    places = [divmod(key, _LOW_HALF) for key in keys]
    given = select(
        func.unnest(_integers(source for source, _ in places)),
        func.unnest(_integers(position for _, position in places)),
    )
    return tuple_(passages.c.source, passages.c.position).in_(given)


def _integers(values: Iterable[int]) -> ColumnElement[Any]:
    """Sent as one text, since the driver would convert thousands of them one by one."""
    return cast(literal("{" + ",".join(map(str, values)) + "}"), ARRAY(Integer))
