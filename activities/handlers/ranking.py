"""Choosing, from all that has been read, the passages that one writer is shown."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from itertools import zip_longest

from activities.runtime import embedding
from activities.runtime.assignments import assignment_of, draft_with_evidence
from activities.runtime.step import Step, in_thread
from activities.tasks.ranking import Embed, Evidence, Pool, Rank, Shortlist
from masthead.agents import researcher
from masthead.checking.copies import independent_groups
from masthead.models.brief import WORDS_PER_SECTION
from masthead.models.evidence import Excerpt
from masthead.models.makeup import ANSWER
from masthead.models.outline import SectionPlan
from masthead.providers.search.filters import admits_date, admits_url
from masthead.ranking.coverage import is_relevant, is_thin
from masthead.ranking.reranking import reranked
from masthead.ranking.selection import select
from masthead.ranking.subject import on_subject
from masthead.text import estimate_tokens
from memory import collections, evidence, retrieval, vectors
from memory.retrieval import Query, Scope

PROJECT_EVIDENCE_LIFETIME = timedelta(days=7)
CANDIDATES_PER_QUERY = 60
# Pages are long and mostly beside the point, so only their likeliest passages get a vector.
SHORTLIST = 48
_LEADING_PASSAGES = 6
_SURVEY_TOKENS, _INDEPENDENT_TOKENS = 1500, 900
_RESERVE_SHARE = 1.5  # Of a writer's budget, for the Distiller in a deep run.


async def embed(task: Embed, step: Step) -> Shortlist:
    model = step.team.embedding
    if model is None:
        return Shortlist()
    pool = task.pool
    shortlist = await _shortlist(step, pool)
    passages = await vectors.unembedded(step.db, model, passage_ids=shortlist, limit=SHORTLIST)
    known = {} if step.brief.bypasses_caches else await vectors.cached(step.db, model, pool.queries)
    queries = [query for query in pool.queries if query not in known]
    if not (queries or passages):
        await step.note_cache_hit("embedding", model)
    work = partial(embedding.embed, step, model, queries=queries, passages=passages)
    await embedding.or_keywords(step, work)
    return Shortlist(passages=tuple(shortlist))


async def rank(task: Rank, step: Step) -> Evidence:
    queries = task.pool.queries
    candidates = await _candidates(step, task.pool, task.shortlist)
    choose = partial(select, today=step.run.started_on, language=step.brief.language)
    if task.independent_of or not task.part:
        if task.independent_of:
            candidates = await _independent(step, candidates, task.independent_of)
        budget = _INDEPENDENT_TOKENS if task.independent_of else _SURVEY_TOKENS
        chosen = choose(candidates, token_budget=budget)
        return Evidence(
            passages=_ids(chosen), thin=is_thin(queries, chosen, WORDS_PER_SECTION // 2)
        )

    assignment = assignment_of(task, step)
    plans = assignment.outline.sections
    small = step.team.is_small
    budget = researcher.evidence_tokens(assignment.words, len(plans), small=small)
    rows = await _query_rows(step, task.pool, budget // 2)
    own = _subject(assignment.plan)
    others = [_subject(plan) for plan in plans if plan != assignment.plan]

    def pick(lists: Sequence[Sequence[Excerpt]], taken: list[Excerpt], room: int) -> list[Excerpt]:
        ids = set(_ids(taken))
        rest = [[e for e in ranked if e.passage.id not in ids] for ranked in lists]
        return choose(rest, token_budget=room, own=own, others=others)

    def decide() -> Evidence:
        spent = sum(estimate_tokens(excerpt.passage.text) for excerpt in rows)
        chosen = rows + pick(candidates, rows, budget - spent)
        deep = step.brief.depth == "deep" and task.part != ANSWER and not small
        reserve = pick(candidates, chosen, int(budget * _RESERVE_SHARE)) if deep else []
        thin = is_thin(queries, chosen, assignment.words)
        return Evidence(passages=_ids(chosen), thin=thin, reserve=_ids(reserve))

    return await in_thread(step.shop.checking, decide)


async def _scope(step: Step, pool: Pool) -> Scope:
    run_id, project = step.run.id, step.brief.project
    if step.task.part == ANSWER:
        return Scope((collections.docs(run_id),), await _latest_sources(step))
    held = (collections.docs(run_id), collections.library(project))
    if pool.project:
        return Scope((*held, collections.project(project)), pool.sources, PROJECT_EVIDENCE_LIFETIME)
    return Scope(held, pool.sources)


async def _latest_sources(step: Step) -> tuple[str, ...]:
    """All that the run has read, with only the newest version of a page that has changed."""
    holdings = (collections.run(step.run.id), collections.report(step.run.id))
    ids = {source for name in holdings for source in await evidence.held(step.db, name)}
    by_age = sorted(await evidence.sources(step.db, ids), key=lambda source: source.retrieved_at)
    return tuple({source.url or source.id: source.id for source in by_age}.values())


async def _shortlist(step: Step, pool: Pool) -> list[str]:
    scope = await _scope(step, pool)
    ranked = [
        await retrieval.search(step.db, Query(query), scope, model=None, limit=SHORTLIST)
        for query in pool.queries
    ]
    ids = _in_turns(ranked)
    if len(ids) < SHORTLIST:  # Keywords find nothing in a page of another language.
        leads = [await evidence.passages_of(step.db, s, _LEADING_PASSAGES) for s in pool.sources]
        ids = list(dict.fromkeys([*ids, *_in_turns(leads)]))
    return ids[:SHORTLIST]


async def _candidates(
    step: Step, pool: Pool, shortlist: Sequence[str] | None
) -> list[list[Excerpt]]:
    team, scope = step.team, await _scope(step, pool)
    model = team.embedding
    known = await vectors.cached(step.db, model, pool.queries) if model else {}
    subject = f"{step.brief.question} {step.run.outline.title if step.run.outline else ''}"
    lists = []
    for text in pool.queries:
        query = Query(text, known.get(text))
        found = await retrieval.search(
            step.db, query, scope, model=model, limit=CANDIDATES_PER_QUERY, shortlist=shortlist
        )
        found = [e for e in found if _admitted(step, pool, e) and is_relevant(pool.queries, e)]
        if team.reranker:
            repo = team.reranker.removeprefix("local:")
            found = await asyncio.to_thread(reranked, repo, text, found)
        lists.append(on_subject(found, text, subject))
    return lists


def _admitted(step: Step, pool: Pool, excerpt: Excerpt) -> bool:
    """Earlier runs of the project had filters of their own."""
    source, filter = excerpt.source, step.brief.filter
    if source.kind == "document" or source.id in pool.sources or step.task.part == ANSWER:
        return True
    return source.kind == "web" and (
        admits_url(filter, source.url) and admits_date(filter, source.published)
    )


async def _query_rows(step: Step, pool: Pool, room: int) -> list[Excerpt]:
    """The Researcher asked for these rows, so they need not win on keywords."""
    sources = await evidence.sources(step.db, pool.sources)
    results = [await evidence.passages_of(step.db, s.id, 40) for s in sources if s.kind == "query"]
    rows: list[Excerpt] = []
    for excerpt in (e for lap in zip_longest(*results) for e in lap if e):
        room -= estimate_tokens(excerpt.passage.text)
        if room < 0 and rows:
            break
        rows.append(excerpt)
    return rows


async def _independent(
    step: Step, candidates: list[list[Excerpt]], draft_id: str
) -> list[list[Excerpt]]:
    draft, shown = await draft_with_evidence(step, draft_id)
    cited = [shown[p] for statement in draft.statements for p in statement.passages if p in shown]
    everything = {e.passage.id: e for e in (*cited, *(e for each in candidates for e in each))}
    sources = {excerpt.source.id for excerpt in cited}
    dependent = {
        excerpt.passage.id
        for group in independent_groups(list(everything.values()))
        if any(member.source.id in sources for member in group)
        for excerpt in group
    }
    return [[e for e in ranked if e.passage.id not in dependent] for ranked in candidates]


def _subject(plan: SectionPlan) -> str:
    return " ".join([plan.heading, plan.goal, *plan.queries])


def _in_turns(lists: Sequence[Sequence[Excerpt]]) -> list[str]:
    return list(dict.fromkeys(e.passage.id for lap in zip_longest(*lists) for e in lap if e))


def _ids(excerpts: Sequence[Excerpt]) -> tuple[str, ...]:
    return tuple(excerpt.passage.id for excerpt in excerpts)
