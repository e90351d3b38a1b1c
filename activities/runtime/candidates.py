"""Lists the passages that a writer might be shown: one list for each question, the best first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from activities.runtime import marks, pools, report_grids
from activities.runtime.assignments import assignment_of, excerpts_of
from activities.runtime.pools import PoolSearch
from activities.tasks.ranking import Rank
from masthead.models.evidence import Excerpt
from masthead.models.marks import Question
from masthead.models.outline import SectionPlan
from masthead.providers.search.filters import admits_date
from masthead.ranking.relevance import is_thin
from masthead.ranking.selection import Sections, interleaved
from masthead.ranking.things import is_named, query_about
from memory import collections
from memory.search.retrieval import Scope
from memory.sources import evidence, extents

_FEWEST, _TOKENS_FOR_EACH = 60, 100  # Candidates for a query, and more for a larger budget.
_ENOUGH_ON_A_THING = 3  # Passages.
_STAND_INS = 8  # Passages for each question, from sources that the Reader did not read.
_SOURCES_ALL_SHOWN = 5  # With more marked sources, not all may fit, so they are ranked.


@dataclass(frozen=True)
class Candidates:
    lists: list[list[Excerpt]]
    lacking: list[str]  # A query for each question or thing that has next to nothing.
    are_marked: bool = False


async def by_marks(
    pool_search: PoolSearch, task: Rank, asked: Sequence[str] = ()
) -> Candidates | None:
    """What the Reader marked. None if it has read nothing, or has never marked anything."""
    step, questions = pool_search.step, marks.questions_for(task, pool_search.step, asked)
    everything, keys = await marks.of_run(step), {question.key for question in questions}
    current = await _current_sources(pool_search)
    found = [m for m in everything if keys.intersection(m.asked) and m.stretch.source in current]
    if all(each.failed for each in found) or not any(each.passages for each in everything):
        return None
    marked = {question: marks.passages_for(question, found) for question in questions}
    ids = (key for by_source in marked.values() for own in by_source.values() for key in own)
    excerpts = {
        k: e for k, e in (await excerpts_of(step, ids)).items() if _is_in_period(e, pool_search)
    }

    lists, lacking = [], []
    for question, by_source in marked.items():
        order = await _best_first(pool_search, question, list(by_source))
        own = [[excerpts[key] for key in by_source[source] if key in excerpts] for source in order]
        lists.append(interleaved(own))
        lacking += [question.search] if question.search and not lists[-1] else []
    unread = {each.stretch.source for each in found if each.failed}
    if not asked:  # A deadline or a cap may have stopped the Reader before it came to some.
        given = [
            *pool_search.pool.sources,
            *await evidence.held(step.db, collections.docs(step.run.id)),
        ]
        unread |= current.intersection(given) - {each.stretch.source for each in found}
    return Candidates(lists + await _stand_ins(pool_search, questions, unread), lacking, True)


async def by_grid(pool_search: PoolSearch, task: Rank) -> Candidates | None:
    """For a section that is answered from a grid: the passages behind its cells."""
    step, plan = pool_search.step, assignment_of(task, pool_search.step).plan
    if not (plan.columns and (grid := await report_grids.grid_of(step))):
        return None
    return Candidates(await report_grids.passages_by_row(step, plan, grid), [], True)


async def by_ranking(pool_search: PoolSearch, task: Rank, tokens: int) -> Candidates:
    """By keywords and vectors. Passages that fit another section better come last."""
    pool, assignment = pool_search.pool, assignment_of(task, pool_search.step)
    plan, limit = assignment.plan, max(_FEWEST, tokens // _TOKENS_FOR_EACH)
    asked = {text: await pool_search.search(text, limit) for text in pool.questions}
    lacking = [text for text, ranked in asked.items() if is_thin([text], ranked, 0)]
    lists = []
    for thing in plan.covers:
        query = query_about(thing, " ".join(pool.questions) or _subject(plan), plan.covers)
        ranked = await pool_search.search(query, limit, meaning=next(iter(asked), ""))
        lists.append([excerpt for excerpt in ranked if is_named(thing, *_texts(excerpt))])
        if len(lists[-1]) < _ENOUGH_ON_A_THING:
            place = f"{assignment.outline.title} {plan.heading}"
            lacking.append(query_about(thing, place, plan.covers))
    lists += asked.values()
    lists += [await pool_search.search(q, limit) for q in pool.queries if q not in asked]
    sections = Sections([*map(_subject, assignment.outline.sections)])

    def own_first(ranked: list[Excerpt]) -> list[Excerpt]:
        rest = sorted(ranked[1:], key=lambda e: sections.owner(e.passage) != _subject(plan))
        return ranked[:1] + rest

    return Candidates([*map(own_first, lists)], lacking)


async def _current_sources(pool_search: PoolSearch) -> set[str]:
    """The sources still in use. Old marks may name replaced, removed or blocked ones."""
    step = pool_search.step
    ids = [*pool_search.scope.sources, *await pools.document_ids(step)]
    if pool_search.pool.project:
        ids += await evidence.held(step.db, collections.project(step.brief.project))
    return set(await extents.of_sources(step.db, ids)) - pool_search.scope.without


def _is_in_period(excerpt: Excerpt, pool_search: PoolSearch) -> bool:
    """The Reader may have found a date that the page did not declare when it was fetched."""
    source, brief = excerpt.source, pool_search.step.brief
    is_chosen = source.kind != "web" or source.url in brief.urls
    return is_chosen or admits_date(brief.filter, source.published)


async def _best_first(pool_search: PoolSearch, question: Question, sources: list[str]) -> list[str]:
    if len(sources) <= _SOURCES_ALL_SHOWN:
        return sources
    among = replace(pool_search, scope=Scope(sources=tuple(sources)))
    ranked = await among.search(question.search or question.text, _FEWEST)
    return list(dict.fromkeys([*(excerpt.source.id for excerpt in ranked), *sources]))


async def _stand_ins(
    pool_search: PoolSearch, questions: Sequence[Question], unread: set[str]
) -> list[list[Excerpt]]:
    among = replace(pool_search, scope=Scope(sources=tuple(sorted(unread))))
    return [await among.search(q.search or q.text, _STAND_INS) for q in questions if unread]


def _subject(plan: SectionPlan) -> str:
    return " ".join([plan.heading, plan.goal, *plan.questions, *plan.queries])


def _texts(excerpt: Excerpt) -> tuple[str, ...]:
    return excerpt.source.title, excerpt.source.file, excerpt.passage.locator, excerpt.passage.text
