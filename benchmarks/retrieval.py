"""nDCG@10 of the product's own Postgres search, with real local models."""

import asyncio
import math
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import data
from benchmarks.scratch import note, scratch_database
from masthead.models.evidence import Excerpt, Passage, Reading, Source
from masthead.providers.models import local_encoders
from masthead.ranking import reranking
from masthead.text import digest
from memory.database import Database
from memory.search import postings, vectors
from memory.search.retrieval import Query, Scope, search
from memory.sources import evidence

DEPTH = 10
SETS = {
    "scifact": ("retrieval_scifact/corpus", "retrieval_scifact/queries"),
    "cmrc_zh": ("retrieval_cmrc_zh/corpus", "retrieval_cmrc_zh/queries"),
    "xquad_zh_en": ("retrieval_xquad/corpus_en", "retrieval_xquad/queries_zh"),
}
CROSS_LANGUAGE = "xquad_zh_en"


def ndcg(found: Sequence[Excerpt], relevant: Sequence[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    earned = sum(gain for gain, e in zip(gains, found, strict=False) if e.source.file in relevant)
    return earned / sum(gains[: len(relevant)])


async def load(db: Database, name: str, corpus: Sequence[dict[str, Any]], model: str) -> Scope:
    """Each labelled document is one passage, since the labels are for whole documents."""
    await evidence.release(db, name)
    for row in corpus:
        text = f"{row['title']}\n{row['text']}"
        id_ = digest(name, row["id"], text)
        source = Source(
            id=id_, kind="document", title=row["title"], file=row["id"], retrieved_at=""
        )
        passage = Passage(id=id_, source=id_, text=text)
        await evidence.save(db, Reading(source=source, passages=(passage,)), [name])
    await postings.merge(db)
    while batch := await vectors.unembedded(db, model, collection=name, limit=256):
        embedded = local_encoders.embed(model, [passage.text for passage in batch])
        await vectors.store(db, model, batch, embedded, indexed=True)
    return Scope((name,))


async def measure(
    db: Database, folder: Path, name: str, model: str, sample: int | None
) -> dict[str, float]:
    corpus, queries = (data.rows(folder / f"{file}.jsonl.gz") for file in SETS[name])
    random.Random(0).shuffle(queries)
    queries = queries[:sample]
    note(f"{name}: {len(corpus):,} documents, {len(queries):,} queries, {model}")
    scope = await load(db, name, corpus, model)
    texts = [query["text"] for query in queries]
    known = await vectors.cached(db, model, texts)
    new = [text for text in texts if text not in known]
    await vectors.remember(db, model, new, local_encoders.embed(model, new))
    known = await vectors.cached(db, model, texts)

    scores: dict[str, list[float]] = {}
    for query in queries:
        text = query["text"]
        rankings = {
            "keywords": await search(db, Query(text), scope, model=None, limit=DEPTH),
            "hybrid": await search(
                db, Query(text, known[text]), scope, model=model, limit=reranking.DEPTH
            ),
        }
        if name == CROSS_LANGUAGE:
            reranker = local_encoders.DEFAULT_RERANKER
            rankings["reranked"] = reranking.reranked(reranker, text, rankings["hybrid"])
        for method, found in rankings.items():
            scores.setdefault(method, []).append(ndcg(found, query["relevant"]))
    return {method: fmean(values) for method, values in scores.items()}


async def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=list(SETS), help="default: all that can run")
    parser.add_argument("--model", help="a local embedding model, in place of the defaults")
    parser.add_argument("--queries", type=int, help="a random sample of each set's queries")
    parser.add_argument("--home", type=Path, help="keep the database, and so the vectors, here")
    options = parser.parse_args()
    multilingual = local_encoders.multilingual_installed()
    names = options.sets or [name for name in SETS if multilingual or name != CROSS_LANGUAGE]
    if CROSS_LANGUAGE in names and not multilingual:
        parser.error(f"{CROSS_LANGUAGE} needs the `multilingual` extra")

    table, summary = [], {}
    async with scratch_database(options.home) as db:
        for name in names:
            model = options.model or (
                local_encoders.MULTILINGUAL_EMBEDDING
                if name == CROSS_LANGUAGE
                else local_encoders.DEFAULT_EMBEDDING
            )
            got = await measure(db, options.data, name, model, options.queries)
            table.append([name, model, got["keywords"], got["hybrid"], got.get("reranked", "")])
            summary[name] = round(got.get("reranked", got["hybrid"]), 4)
    data.show(["set", "embedding", "keywords", "hybrid", "reranked"], table, summary)


if __name__ == "__main__":
    asyncio.run(main())
