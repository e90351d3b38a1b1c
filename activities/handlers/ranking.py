"""Choosing, from all that has been read, the passages that one writer is shown."""

from collections.abc import Iterable, Sequence
from functools import partial

from activities.runtime import candidates, embedding, pools
from activities.runtime.asking import window_of
from activities.runtime.assignments import assignment_of, draft_with_evidence
from activities.runtime.pools import PoolSearch
from activities.runtime.step import Step, in_thread
from activities.tasks.ranking import Embed, Evidence, Pool, Rank, Shortlist
from masthead.agents.roster import RESEARCHER
from masthead.checking.copies import independent_groups
from masthead.models.brief import WORDS_PER_SECTION
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.ranking import budgets
from masthead.ranking.completion import completed
from masthead.ranking.relevance import is_thin
from masthead.ranking.selection import in_turns, interleaved
from masthead.text import estimate_tokens
from memory.search import retrieval, vectors
from memory.search.retrieval import Query
from memory.sources import evidence, page_tables

# Pages are long and mostly beside the point, so only their likeliest passages get a vector.
SHORTLIST = 48
_LEADING_PASSAGES = 6
_CANDIDATES = 60
_DOCUMENTS_TRIED_WHOLE = 8


async def embed(task: Embed, step: Step) -> Shortlist:
    model = step.team.embedding
    if model is None:
        return Shortlist()
    asked = list(dict.fromkeys([*task.pool.queries, *task.pool.questions]))
    shortlist = await _shortlist(step, task.pool)
    passages = await vectors.unembedded(step.db, model, passage_ids=shortlist, limit=SHORTLIST)
    known = {} if step.brief.bypasses_caches else await vectors.cached(step.db, model, asked)
    queries = [query for query in asked if query not in known]
    if not (queries or passages):
        await step.note_cache_hit("embedding", model)
    work = partial(embedding.embed, step, model, queries=queries, passages=passages)
    await embedding.or_keywords(step, work)
    return Shortlist(passages=tuple(shortlist))


async def rank(task: Rank, step: Step) -> Evidence:
    pool_search = await pools.open_pool_search(step, task.pool, task.shortlist)
    if task.beyond:
        return await _on_open_questions(pool_search, task, task.beyond)
    if task.independent_of or not task.part:
        return await _sample(pool_search, task.independent_of)
    return await _for_a_writer(pool_search, task)


async def _for_a_writer(pool_search: PoolSearch, task: Rank) -> Evidence:
    step, pool = pool_search.step, pool_search.pool
    assignment, depth = assignment_of(task, step), step.brief.depth
    window = window_of(step, RESEARCHER)
    needs = max(len(pool.questions), len(assignment.plan.covers))
    budget = budgets.for_a_section(assignment.words, needs=needs, depth=depth, window=window)
    found = await candidates.by_grid(pool_search, task)
    found = found or (await candidates.by_marks(pool_search, task) if task.by_marks else None)
    if found:
        budget = budgets.for_marked_passages(depth=depth, window=window)
    found = found or await candidates.by_ranking(pool_search, task, budget.passages)

    rows = await _query_rows(step, pool, budget.passages // 2)
    # A grid has read the documents already.
    given = [] if assignment.plan.columns else await pools.given_documents(step, budget.documents)
    room = budget.passages - _tokens(rows) - (_tokens(given) if found.are_marked else 0)
    lists = _without(set(_ids([*rows, *given])), found.lists)
    ranked = await in_thread(
        step.resources.checking, lambda: in_turns(lists, token_budget=room + budget.reserve)
    )
    nearby = await pools.surroundings(step, ranked)
    # The Reader marks a passage's context itself. With ranking, the best bring their neighbours.
    chosen = completed(
        ranked, nearby, token_budget=room, best=0 if found.are_marked else len(lists)
    )
    # A model whose window proves smaller loses the end of the list, so the best come first.
    whole = set(_ids(given))
    best = [excerpt for excerpt in interleaved(found.lists) if excerpt.passage.id in whole]
    rest = given or ([] if found.are_marked else await _rest_of_documents(step, chosen, budget))
    shown = [*rows, *interleaved([chosen, best]), *rest]
    is_sparse = is_thin(pool.queries, shown, assignment.words) if not found.are_marked else False
    return Evidence(
        passages=_ids(shown),
        thin=is_sparse or not shown,
        reserve=_ids(_without(set(_ids(shown)), [ranked])[0]) if budget.reserve else (),
        lacking=tuple(found.lacking),
        has_long_table=await page_tables.has_long_table(step.db, shown),
    )


async def _rest_of_documents(
    step: Step, chosen: Sequence[Excerpt], budget: budgets.Budget
) -> list[Excerpt]:
    """Of many documents, those that bear most on the section are read whole, if they are short."""
    ids = list(dict.fromkeys(e.source.id for e in chosen if e.source.kind == "document"))
    return await pools.documents_that_fit(step, ids[:_DOCUMENTS_TRIED_WHOLE], budget.documents // 2)


async def _on_open_questions(pool_search: PoolSearch, task: Rank, draft_id: str) -> Evidence:
    """Passages on a draft's open questions. Those the Reader marked count even if shown before."""
    step, pool = pool_search.step, pool_search.pool
    (draft,) = await step.load(Draft, draft_id)
    room = budgets.for_open_questions(
        len(pool.questions), depth=step.brief.depth, window=window_of(step, RESEARCHER)
    )
    seen = set(draft.evidence)
    if task.by_marks and (found := await candidates.by_marks(pool_search, task, pool.questions)):
        lists, best = [sorted(each, key=lambda e: e.passage.id in seen) for each in found.lists], 0
    else:
        asked = dict.fromkeys([*pool.questions, *pool.queries])
        ranked = [await pool_search.search(text, _CANDIDATES + len(seen)) for text in asked]
        lists, best = _without(seen, ranked), len(ranked)
    chosen = in_turns(lists, token_budget=room)
    (nearby,) = _without(seen, [await pools.surroundings(step, chosen)])
    return Evidence(passages=_ids(completed(chosen, nearby, token_budget=room, best=best)))


async def _sample(pool_search: PoolSearch, independent_of: str | None) -> Evidence:
    """A few passages, for the Editor or the Arbiter."""
    step, queries = pool_search.step, pool_search.pool.queries
    lists = [await pool_search.search(query, _CANDIDATES) for query in queries]
    if independent_of:
        lists = await _independent(step, lists, independent_of)
    room = budgets.ARBITER if independent_of else budgets.for_the_editor(step.brief)
    chosen = in_turns(lists, token_budget=room)
    return Evidence(passages=_ids(chosen), thin=is_thin(queries, chosen, WORDS_PER_SECTION // 2))


async def _shortlist(step: Step, pool: Pool) -> list[str]:
    scope = await pools.scope_of(step, pool)
    texts = [*pool.queries, *filter(None, [" ".join(pool.questions)])]
    ranked = [
        await retrieval.search(step.db, Query(text), scope, model=None, limit=SHORTLIST)
        for text in texts
    ]
    ids = _ids(interleaved(ranked))
    if len(ids) < SHORTLIST:  # Keywords find nothing in a page of another language.
        leads = [await evidence.passages_of(step.db, s, _LEADING_PASSAGES) for s in pool.sources]
        ids += _ids(interleaved(leads))
    return list(dict.fromkeys(ids))[:SHORTLIST]


async def _query_rows(step: Step, pool: Pool, room: int) -> list[Excerpt]:
    """The results of the Researcher's queries, which are shown without being ranked."""
    sources = await evidence.sources(step.db, pool.sources)
    results = [await evidence.passages_of(step.db, s.id, 40) for s in sources if s.kind == "query"]
    rows: list[Excerpt] = []
    for excerpt in interleaved(results):
        room -= estimate_tokens(excerpt.passage.text)
        if room < 0 and len(rows) >= len(results):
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
    return _without(dependent, candidates)


def _without(ids: set[str], lists: Sequence[Sequence[Excerpt]]) -> list[list[Excerpt]]:
    return [[excerpt for excerpt in ranked if excerpt.passage.id not in ids] for ranked in lists]


def _tokens(excerpts: Iterable[Excerpt]) -> int:
    return sum(estimate_tokens(excerpt.passage.text) for excerpt in excerpts)


def _ids(excerpts: Iterable[Excerpt]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(excerpt.passage.id for excerpt in excerpts))
