"""Choosing, from all that has been read, the passages that one writer is shown."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest

from activities.runtime import embedding, pools
from activities.runtime.asking import window_of
from activities.runtime.assignments import assignment_of, draft_with_evidence
from activities.runtime.pools import PoolSearch
from activities.runtime.step import Step, in_thread
from activities.tasks.ranking import Embed, Evidence, Pool, Rank, Shortlist
from masthead.agents.editor import default_query
from masthead.agents.roster import RESEARCHER
from masthead.checking.copies import independent_groups
from masthead.models.brief import WORDS_PER_SECTION
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.outline import SectionPlan
from masthead.models.parts import ANSWER
from masthead.ranking import budgets
from masthead.ranking.completion import completed
from masthead.ranking.coverage import is_thin, without_asking
from masthead.ranking.selection import in_turns, select
from masthead.ranking.subject import about, names
from masthead.text import estimate_tokens
from memory.search import retrieval, vectors
from memory.search.retrieval import Query
from memory.sources import evidence, page_tables

# Pages are long and mostly beside the point, so only their likeliest passages get a vector.
SHORTLIST = 48
_LEADING_PASSAGES = 6
_FEWEST_CANDIDATES, _TOKENS_PER_CANDIDATE = 60, 100
_ASSURED_PASSAGES = 3  # For each question, whichever section they would otherwise go to.
_MOST_PAIRS = 24  # Of a question and a thing that it is asked about.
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
        return await _beyond(pool_search, task.beyond)
    if task.independent_of or not task.part:
        return await _sample(pool_search, task.independent_of)
    return await _for_a_writer(pool_search, task)


async def _for_a_writer(pool_search: PoolSearch, task: Rank) -> Evidence:
    step, pool = pool_search.step, pool_search.pool
    assignment = assignment_of(task, step)
    plan, plans = assignment.plan, assignment.outline.sections
    budget = budgets.for_a_section(
        assignment.words,
        needs=max(len(pool.questions), len(plan.covers)),
        depth=step.brief.depth,
        window=window_of(step, RESEARCHER),
    )
    limit = max(_FEWEST_CANDIDATES, budget.passages // _TOKENS_PER_CANDIDATE)
    answers = [await pool_search.search(question, limit) for question in pool.questions]
    sides = await _sides(pool_search, plan, limit)
    found = [await pool_search.search(q, limit) for q in pool.queries if q not in pool.questions]
    if task.part != ANSWER:
        # What bears on the whole question and on no section's words still goes to one of them.
        whole_question = without_asking(default_query(step.brief.subject))
        found.append(await pool_search.search(whole_question, limit * min(len(plans), 3)))
    needs = [*(ranked for lists in sides.values() for ranked in lists), *answers]

    rows = await _query_rows(step, pool, budget.passages // 2)
    given = await pools.given_documents(step, budget.documents)
    room = budget.passages - _tokens(rows)
    taken = set(_ids([*rows, *given]))
    choose = partial(
        select,
        today=step.run.started_on,
        language=step.brief.language,
        own=_subject(plan),
        others=[_subject(other) for other in plans if other != plan],
    )

    def decide() -> tuple[list[Excerpt], list[Excerpt]]:
        assured = in_turns(_without(taken, needs), token_budget=room // 2, each=_ASSURED_PASSAGES)
        lists = _without(taken, [*needs, *found])
        return assured, choose(lists, token_budget=room + budget.reserve, first=assured)

    assured, ranked = await in_thread(step.resources.checking, decide)
    nearby = await pools.surroundings(step, ranked)
    chosen = completed(ranked, nearby, token_budget=room, best=len(assured) or 1)
    # A model whose window proves smaller loses the end of the list, so the best come first.
    told = set(_ids(given))
    best = [e for e in _interleaved([*needs, *found]) if e.passage.id in told]
    rest = given or await _rest_of_documents(step, chosen, budget)
    shown = [*rows, *_interleaved([chosen, best]), *rest]
    place = f"{assignment.outline.title} {plan.heading}"
    lacking = [
        about(thing, place, plan.covers)
        for thing, lists in sides.items()
        if len(_ids(_interleaved(lists))) < _ASSURED_PASSAGES
    ]
    lacking += [q for q, own in zip(pool.questions, answers, strict=True) if is_thin([q], own, 0)]
    return Evidence(
        passages=_ids(shown),
        thin=is_thin(pool.queries, shown, assignment.words),
        reserve=_ids(_without(set(_ids(shown)), [ranked])[0]) if budget.reserve else (),
        lacking=tuple(lacking),
        has_long_table=await page_tables.has_long_table(step.db, shown),
    )


async def _sides(
    pool_search: PoolSearch, plan: SectionPlan, limit: int
) -> dict[str, list[list[Excerpt]]]:
    """For each thing that a section covers, the passages that name it, ranked for each question."""
    questions = list(pool_search.pool.questions) or [f"{plan.heading} {plan.goal}"]
    if len(questions) * len(plan.covers) > _MOST_PAIRS:
        questions = [" ".join(questions)]
    sides: dict[str, list[list[Excerpt]]] = {thing: [] for thing in plan.covers}
    for question in questions:
        named = [thing for thing in plan.covers if names(thing, question)]
        for thing in named or plan.covers:
            query = about(thing, question, plan.covers)
            ranked = await pool_search.search(query, limit, meaning=question)
            sides[thing].append([e for e in ranked if names(thing, *_texts(e))])
    return {thing: lists for thing, lists in sides.items() if lists}


async def _rest_of_documents(
    step: Step, chosen: Sequence[Excerpt], budget: budgets.Budget
) -> list[Excerpt]:
    """Of many documents, those that bear most on the section are read whole, if they are short."""
    ids = list(dict.fromkeys(e.source.id for e in chosen if e.source.kind == "document"))
    return await pools.documents_that_fit(step, ids[:_DOCUMENTS_TRIED_WHOLE], budget.documents // 2)


async def _beyond(pool_search: PoolSearch, draft_id: str) -> Evidence:
    """What a draft's writer did not see, on the questions that the draft leaves open."""
    step, pool = pool_search.step, pool_search.pool
    (draft,) = await step.load(Draft, draft_id)
    room = budgets.for_open_questions(
        len(pool.questions), depth=step.brief.depth, window=window_of(step, RESEARCHER)
    )
    seen = set(draft.evidence)
    asked = dict.fromkeys([*pool.questions, *pool.queries])
    lists = [await pool_search.search(text, _FEWEST_CANDIDATES + len(seen)) for text in asked]
    chosen = in_turns(_without(seen, lists), token_budget=room)
    (nearby,) = _without(seen, [await pools.surroundings(step, chosen)])
    return Evidence(passages=_ids(completed(chosen, nearby, token_budget=room, best=len(lists))))


async def _sample(pool_search: PoolSearch, independent_of: str | None) -> Evidence:
    """A few passages, for the Editor or the Arbiter."""
    step, queries = pool_search.step, pool_search.pool.queries
    lists = [await pool_search.search(query, _FEWEST_CANDIDATES) for query in queries]
    if independent_of:
        lists = await _independent(step, lists, independent_of)
    room = budgets.ARBITER if independent_of else budgets.for_the_editor(step.brief)
    chosen = select(
        lists, token_budget=room, today=step.run.started_on, language=step.brief.language
    )
    return Evidence(passages=_ids(chosen), thin=is_thin(queries, chosen, WORDS_PER_SECTION // 2))


async def _shortlist(step: Step, pool: Pool) -> list[str]:
    scope = await pools.scope_of(step, pool)
    texts = [*pool.queries, *filter(None, [" ".join(pool.questions)])]
    ranked = [
        await retrieval.search(step.db, Query(text), scope, model=None, limit=SHORTLIST)
        for text in texts
    ]
    ids = _ids(_interleaved(ranked))
    if len(ids) < SHORTLIST:  # Keywords find nothing in a page of another language.
        leads = [await evidence.passages_of(step.db, s, _LEADING_PASSAGES) for s in pool.sources]
        ids += _ids(_interleaved(leads))
    return list(dict.fromkeys(ids))[:SHORTLIST]


async def _query_rows(step: Step, pool: Pool, room: int) -> list[Excerpt]:
    """The Researcher asked for these rows, so they need not win on keywords."""
    sources = await evidence.sources(step.db, pool.sources)
    results = [await evidence.passages_of(step.db, s.id, 40) for s in sources if s.kind == "query"]
    rows: list[Excerpt] = []
    for excerpt in _interleaved(results):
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


def _subject(plan: SectionPlan) -> str:
    return " ".join([plan.heading, plan.goal, *plan.questions, *plan.queries])


def _texts(excerpt: Excerpt) -> tuple[str, ...]:
    return excerpt.source.title, excerpt.source.file, excerpt.passage.locator, excerpt.passage.text


def _without(ids: set[str], lists: Sequence[Sequence[Excerpt]]) -> list[list[Excerpt]]:
    return [[excerpt for excerpt in ranked if excerpt.passage.id not in ids] for ranked in lists]


def _interleaved(lists: Sequence[Sequence[Excerpt]]) -> list[Excerpt]:
    return [excerpt for lap in zip_longest(*lists) for excerpt in lap if excerpt]


def _tokens(excerpts: Iterable[Excerpt]) -> int:
    return sum(estimate_tokens(excerpt.passage.text) for excerpt in excerpts)


def _ids(excerpts: Iterable[Excerpt]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(excerpt.passage.id for excerpt in excerpts))
