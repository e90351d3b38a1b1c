"""Searches what a run has stored: the passages that answer each query, and what completes them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby

from activities.runtime import exclusions
from activities.runtime.halting import blamed_on
from activities.runtime.step import Step
from activities.tasks.ranking import Pool
from masthead.models.evidence import Excerpt, Source
from masthead.models.parts import ANSWER
from masthead.providers.search.filters import admits_date, admits_url
from masthead.ranking import completion
from masthead.ranking.relevance import is_relevant
from masthead.ranking.reranking import reranked
from masthead.reading.chaff import is_bibliography
from masthead.text import estimate_tokens
from memory import collections
from memory.search import retrieval, vectors
from memory.search.retrieval import Query, Scope
from memory.sources import evidence, extents

PROJECT_EVIDENCE_LIFETIME = timedelta(days=7)
_FOOTNOTES_SEARCHED = 40  # After each passage that has a mark.
_TABLE_REACH = 60  # Passages before and after one that was chosen.
_SHORTEST_USUAL_PASSAGE = 20  # Tokens. It bounds what is loaded to see whether a document fits.


@dataclass(frozen=True)
class PoolSearch:
    """A pool, ready to be searched."""

    step: Step
    pool: Pool
    scope: Scope
    shortlist: Sequence[str] | None
    query_vectors: dict[str, list[float]]

    async def search(self, text: str, limit: int, *, meaning: str = "") -> list[Excerpt]:
        """`meaning` is the query whose vector stands for this one, if it has none of its own."""
        step, team = self.step, self.step.team
        query = Query(text, self.query_vectors.get(meaning or text))
        found = await retrieval.search(
            step.db, query, self.scope, model=team.embedding, limit=limit, shortlist=self.shortlist
        )
        asked = (*self.pool.queries, *self.pool.questions)
        found = [
            excerpt
            for excerpt in found
            if self._admits(excerpt)
            and (is_relevant([text], excerpt) or is_relevant(asked, excerpt))
            and not is_bibliography(excerpt.passage)
        ]
        if team.reranker:
            repo = team.reranker.removeprefix("local:")
            with blamed_on("ranking_model"):
                found = await asyncio.to_thread(reranked, repo, text, found)
        return found

    def _admits(self, excerpt: Excerpt) -> bool:
        """Apply this run's filters to pages that earlier runs of the project found."""
        source, filter = excerpt.source, self.step.brief.filter
        if source.kind == "document" or source.id in self.scope.sources:
            return True
        return source.kind == "web" and (
            admits_url(filter, source.url) and admits_date(filter, source.published)
        )


async def open_pool_search(
    step: Step, pool: Pool, shortlist: Sequence[str] | None = None
) -> PoolSearch:
    model, asked = step.team.embedding, (*pool.queries, *pool.questions)
    known = await vectors.cached(step.db, model, asked) if model else {}
    return PoolSearch(step, pool, await scope_of(step, pool), shortlist, known)


async def scope_of(step: Step, pool: Pool) -> Scope:
    run_id, project = step.run.id, step.brief.project
    withdrawn = await exclusions.withdrawn_sources(step)
    sources = tuple(source for source in pool.sources if source not in withdrawn)
    if pool.alone:
        return Scope(sources=sources)
    if pool.everything or step.task.part == ANSWER:
        sources = await read_by_the_run(step, sources)
    held: tuple[str, ...] = collections.documents_for(run_id, step.brief)
    if pool.project:
        held = (*held, collections.project(project))
    return Scope(held, sources, PROJECT_EVIDENCE_LIFETIME if pool.project else None, withdrawn)


async def read_by_the_run(step: Step, more: Sequence[str] = ()) -> tuple[str, ...]:
    """Its pages and query results, with only the newest version of a page that has changed."""
    holdings = (collections.run(step.run.id), collections.report(step.run.id))
    ids = {source for name in holdings for source in await evidence.held(step.db, name)}
    sources = await evidence.sources(
        step.db, await exclusions.in_use(step, sorted(ids.union(more)))
    )
    # A document is held by its own collection for as long as it is current.
    by_age = sorted((s for s in sources if s.kind != "document"), key=lambda s: s.retrieved_at)
    return tuple({source.url or source.id: source.id for source in by_age}.values())


async def document_ids(step: Step) -> list[str]:
    held = collections.documents_for(step.run.id, step.brief)
    return [source for name in held for source in await exclusions.held(step, name)]


async def documents_of(step: Step) -> list[Source]:
    return await evidence.sources(step.db, await document_ids(step))


async def surroundings(step: Step, chosen: Sequence[Excerpt]) -> list[Excerpt]:
    marked = [e.passage.id for e in chosen if completion.may_have_footnotes(e)]
    rows = [e.passage.id for e in chosen if e.passage.table is not None]
    return [
        *(await extents.near_in_table(step.db, rows, _TABLE_REACH) if rows else ()),
        *await evidence.neighbours(step.db, [excerpt.passage.id for excerpt in chosen]),
        *await evidence.following(step.db, marked, completion.FOOTNOTE_LINE, _FOOTNOTES_SEARCHED),
    ]


async def given_documents(step: Step, room: int) -> list[Excerpt]:
    """All of the run's own documents, if together they fit in `room` tokens."""
    ids = await exclusions.held(step, collections.docs(step.run.id))
    if not ids or await evidence.size(step.db, ids) > room // _SHORTEST_USUAL_PASSAGE:
        return []
    whole = await documents_that_fit(step, ids, room)
    return whole if len({excerpt.source.id for excerpt in whole}) == len(ids) else []


async def documents_that_fit(step: Step, ids: Sequence[str], room: int) -> list[Excerpt]:
    """The passages of the documents that fit whole in `room` tokens, taken in order."""
    loaded = await evidence.whole(step.db, ids, room // _SHORTEST_USUAL_PASSAGE) if ids else []
    documents = {key: list(own) for key, own in groupby(loaded, lambda each: each.source.id)}
    kept: list[Excerpt] = []
    for key in ids:
        passages = [e for e in documents.get(key, []) if not is_bibliography(e.passage)]
        if (tokens := sum(estimate_tokens(e.passage.text) for e in passages)) <= room:
            kept += passages
            room -= tokens
    return kept
