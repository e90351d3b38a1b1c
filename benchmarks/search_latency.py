"""How long saving and searching take, for one run's pages and for 10,000 and 100,000 rows.

Passages are drawn from the sentences of SciFact abstracts, and memories are such sentences; the
queries are SciFact's. Embedding them all would take an hour, so each vector is a blend of real
all-MiniLM vectors of abstracts' titles, with noise, which keeps the clusters that an index meets.
"""

import asyncio
import json
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import text

from benchmarks import data
from benchmarks.scratch import note, scratch_database
from masthead.keywords import keywords
from masthead.models.evidence import Passage, Reading, Source
from masthead.providers.models.local_encoders import DEFAULT_EMBEDDING as MODEL
from masthead.providers.models.local_encoders import embed
from masthead.text import digest
from memory.database import Database
from memory.recollection import memories
from memory.search import nearest, postings, vectors
from memory.search.retrieval import Query, Scope, search
from memory.sources import evidence
from memory.tables import knowledge as tables

PASSAGES_PER_DOCUMENT = 25
PASSAGES_PER_PAGE = 150
PAGES_PER_RUN = 10
DIMENSIONS = 384
QUERIES = 200
LIMIT = 20
PROJECT = "benchmark"


class Material:
    def __init__(self, corpus: Sequence[dict[str, Any]]) -> None:
        self._sentences = [row["text"].split(". ") for row in corpus]
        self._titles = [row["title"] for row in corpus]
        self._vector = cache(lambda number: np.array(embed(MODEL, [self._titles[number]])[0]))
        self._chance = random.Random(0)
        self._noise = np.random.default_rng(0)

    def draw(self, sentences: int) -> tuple[str, list[float]]:
        """A text with sentences of two abstracts, and a vector between theirs."""
        main, other = (self._chance.randrange(len(self._sentences)) for _ in range(2))
        drawn = self._chance.choices(self._sentences[main], k=sentences - sentences // 3)
        drawn += self._chance.choices(self._sentences[other], k=sentences // 3)
        noise = self._noise.normal(0, 0.02, DIMENSIONS)
        return ". ".join(drawn), (self._vector(main) + self._vector(other) / 2 + noise).tolist()

    def reading(self, name: str, size: int) -> tuple[Reading, list[list[float]]]:
        drawn = [self.draw(5) for _ in range(size)]
        passages = [
            Passage(id=digest(name, str(place)), source=name, text=words)
            for place, (words, _) in enumerate(drawn)
        ]
        source = Source(id=name, title=name, retrieved_at="")
        return Reading(source=source, passages=tuple(passages)), [vector for _, vector in drawn]


async def fill(db: Database, material: Material, size: int) -> None:
    """Load rows in bulk, then build the vector indexes, which is far quicker than row by row."""
    async with db.begin() as connection:
        start = (await connection.execute(text("SELECT count(*) FROM memories"))).scalar_one()
    note(f"Loading {size - start:,} passages and memories")
    for first in range(start, size, PASSAGES_PER_DOCUMENT):
        reading, embedded = material.reading(f"document{first}", PASSAGES_PER_DOCUMENT)
        await evidence.save(db, reading, ["library"])
        await vectors.store(db, MODEL, reading.passages, embedded, indexed=False)
        await postings.merge(db)
        await _add_memories(db, material, range(first, first + PASSAGES_PER_DOCUMENT))
    async with db.begin() as connection:
        await connection.execute(text("UPDATE vectors SET indexed = true WHERE NOT indexed"))
        await connection.execute(text("SET maintenance_work_mem = '1GB'"))
        for table in (tables.vectors, tables.memory_vectors):
            await nearest.create_index(connection, table, MODEL, DIMENSIONS)
        await connection.execute(text("RESET maintenance_work_mem"))
        await connection.execute(text("ANALYZE"))  # As autovacuum would, within a minute.


async def _add_memories(db: Database, material: Material, numbers: range) -> None:
    drawn = {str(number): material.draw(1) for number in numbers}
    rows = [(id_, words, keywords(words), nearest.unit(v)) for id_, (words, v) in drawn.items()]
    statement = text("""
        WITH given AS (SELECT jsonb_array_elements(CAST(:rows AS jsonb)) AS row), added AS (
            INSERT INTO memories
                (id, fingerprint, tier, kind, state, project, runs, value, text, keywords)
            SELECT row->>0, row->>0, 'long-term', 'lesson', 'active', :project, '{}', 1, row->>1,
                array_to_tsvector(ARRAY(SELECT jsonb_array_elements_text(row->2)))
            FROM given
        )
        INSERT INTO memory_vectors (memory, model, dimensions, indexed, embedding)
        SELECT row->>0, :model, vector_dims(vector), true, vector
        FROM given, CAST(row->>3 AS halfvec) AS vector
    """)
    async with db.begin() as connection:
        await connection.execute(
            statement, {"rows": json.dumps(rows), "project": PROJECT, "model": MODEL}
        )


async def timed(call: Callable[[Any], Awaitable[object]], inputs: Sequence[Any]) -> list[float]:
    """The median and the 95th percentile, in milliseconds."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        await call(each)
        times.append((time.perf_counter() - start) * 1000)
    return [round(float(value), 1) for value in np.percentile(times, [50, 95])]


async def one_run(
    db: Database, material: Material, queries: Sequence[Query]
) -> dict[str, list[float]]:
    pages = [material.reading(f"page{n}", PASSAGES_PER_PAGE) for n in range(PAGES_PER_RUN)]
    saving = await timed(lambda page: evidence.save(db, page[0], ["run"]), pages)
    for reading, embedded in pages:
        await vectors.store(db, MODEL, reading.passages[:10], embedded[:10], indexed=False)
    return {"save_page": saving} | await passage_searches(db, "run", queries)


async def passage_searches(
    db: Database, collection: str, queries: Sequence[Query]
) -> dict[str, list[float]]:
    scope = Scope((collection,))
    return {
        f"{collection}_{method}": await timed(
            partial(search, db, scope=scope, model=model, limit=LIMIT), queries
        )
        for method, model in (("keywords", None), ("hybrid", MODEL))
    }


async def memory_searches(db: Database, queries: Sequence[Query]) -> dict[str, list[float]]:
    find = partial(memories.search, db, project=PROJECT, model=MODEL, limit=LIMIT)
    recall = partial(memories.recall, db, project=PROJECT, model=MODEL, token_budget=500)
    return {
        "memories_keywords": await timed(lambda q: find(q.text, vector=None), queries),
        "memories_hybrid": await timed(lambda q: find(q.text, vector=q.vector), queries),
        "memories_recall": await timed(lambda q: recall(q.text, vector=q.vector), queries),
    }


async def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--home", type=Path, help="keep the loaded databases here, for next time")
    options = parser.parse_args()
    material = Material(data.rows(options.data / "retrieval_scifact/corpus.jsonl.gz"))
    asked = data.rows(options.data / "retrieval_scifact/queries.jsonl.gz")[:QUERIES]
    texts = [row["text"] for row in asked]
    queries = list(map(Query, texts, embed(MODEL, texts)))

    async with scratch_database(None) as db:
        results = {PAGES_PER_RUN * PASSAGES_PER_PAGE: await one_run(db, material, queries)}
    for size in options.sizes:
        async with scratch_database(options.home and options.home / str(size)) as db:
            await fill(db, material, size)
            found = await passage_searches(db, "library", queries)
            results[size] = results.get(size, {}) | found | await memory_searches(db, queries)
    table = [
        [name, f"{size:,}", *map(str, times)]
        for size, found in results.items()
        for name, times in found.items()
    ]
    summary = {
        f"{name}_{size}_p95_ms": times[1]
        for size, found in results.items()
        for name, times in found.items()
    }
    data.show(["operation", "rows", "median ms", "p95 ms"], table, summary)


if __name__ == "__main__":
    asyncio.run(main())
