"""Which passages are a row's own: all of its document, or the best of what names its thing."""

from collections.abc import Sequence
from itertools import groupby

from activities.runtime import exclusions
from activities.runtime.step import Step
from activities.tasks.fetching import Fetch, Page
from masthead.errors import Rejected
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt
from masthead.models.grid import GridColumn, GridPlan
from masthead.ranking.selection import interleaved
from masthead.text import terms
from masthead.wording import fold
from memory import collections
from memory.grids import plans
from memory.history import steps
from memory.search import retrieval
from memory.search.retrieval import Query, Scope
from memory.sources import evidence, extents

MATERIAL_TOKENS = 24_000  # How much is read in one look at a named thing.
_MENTIONS, _MOST_DOCUMENTS = 150, 12
_CANDIDATES = 60  # For each column.
_OPENING_PASSAGES = 2  # They say what a source is, and often hold its chief facts.
_SHARE_FOR_ITS_OWN_PAGES = 0.8
_SHARE_OF_A_NAME = 0.6  # So that "Acme Holdings Inc." is found as "Acme Holdings".

Place = tuple[str, int, int]  # A source's id, a passage's position in it, and its tokens.


class Material(Frozen):
    places: tuple[Place, ...]


async def plan_of(step: Step) -> GridPlan:
    if plan := await plans.get(step.db, step.run.id):
        return plan
    raise Rejected(f"The run {step.run.id} has no grid. Start it with: masthead grid")


async def given_sources(step: Step) -> Scope | None:
    """The user's documents, and the pages that the user named. None if there are none."""
    run, brief = step.run, step.brief
    fetches = (Fetch(run_id=run.id, edition=brief.edition, url=url) for url in brief.urls)
    fetched = await steps.recorded(step.db, run.id, *(each.record_key(None) for each in fetches))
    pages = tuple(filter(None, (Page.model_validate(page).source for page in fetched.values())))
    held = collections.documents_for(run.id, brief)
    if not (pages or any([await evidence.held(step.db, collection) for collection in held])):
        return None
    return Scope(held, pages, without=await exclusions.withdrawn_sources(step))


async def sources_naming(step: Step, name: str, given: Scope) -> tuple[str, ...]:
    found = await _search(step, name, given, _MENTIONS)
    return tuple(sorted(_naming(name, found)[:_MOST_DOCUMENTS]))


async def places_in(step: Step, sources: Sequence[str]) -> list[Place]:
    found = await extents.of_passages(step.db, sources)
    return [(key, e.position, e.tokens) for key in sources for e in found.get(key, ())]


async def best_places(
    step: Step,
    name: str,
    columns: Sequence[GridColumn],
    sources: Sequence[str],
    read: Sequence[Place],
) -> list[Place]:
    """What to read next of these sources, in their order.

    A first look keeps to those that name the thing, and begins with those that have it in their
    title. A second takes in the rest, which may call it by another name or in another language.
    """
    mentions = await _search(step, name, Scope(sources=tuple(sources)), _MENTIONS)
    if not read and (naming := _naming(name, mentions)):
        sources = naming
    done = set(read)
    unread = [place for place in await places_in(step, sources) if place not in done]
    if sum(tokens for _, _, tokens in unread) <= MATERIAL_TOKENS:
        return unread
    titled = {each.source.id for each in mentions if _share(name, each.source.title) == 1}
    own = [place for place in unread if place[0] in titled]
    fits_whole = sum(tokens for _, _, tokens in own) <= MATERIAL_TOKENS * _SHARE_FOR_ITS_OWN_PAGES
    scopes = [*([titled] if titled else []), sources]
    ranked = [
        await _search(
            step, f"{name} {c.name} {c.question}", Scope(sources=tuple(some)), _CANDIDATES
        )
        for some in scopes
        for c in columns
    ]
    by_depth = sorted(((key, position) for key, position, _ in unread), key=lambda p: p[1])
    wanted = [
        *(place[:2] for place in own if fits_whole),
        *(place for place in by_depth if place[1] < _OPENING_PASSAGES),
        *((each.source.id, each.position) for each in interleaved([*ranked, mentions])),
        *by_depth,  # Keywords miss much, above all in another language.
    ]
    sizes = {(key, position): tokens for key, position, tokens in unread}
    chosen, room = set(), MATERIAL_TOKENS
    for place in dict.fromkeys(wanted):
        if place in sizes and sizes[place] <= room:
            chosen.add(place)
            room -= sizes[place]
    return [place for place in unread if place[:2] in chosen]


async def excerpts_at(step: Step, places: Sequence[Place]) -> list[Excerpt]:
    found = [
        excerpt
        for source, own in groupby(places, lambda place: place[0])
        for excerpt in await extents.at(step.db, source, [position for _, position, _ in own])
    ]
    if len(found) < len(places):
        raise Rejected("One of its sources was removed while it was being read.")
    return found


async def _search(step: Step, text: str, scope: Scope, limit: int) -> list[Excerpt]:
    return await retrieval.search(step.db, Query(text), scope, model=None, limit=limit)


def _naming(name: str, found: Sequence[Excerpt]) -> list[str]:
    """The sources that have most of the name, or else those that have any of it."""
    shares: dict[str, float] = {}
    for each in found:
        share = _share(name, f"{each.source.title} {each.passage.text}")
        shares[each.source.id] = max(shares.get(each.source.id, 0), share)
    return [key for key, share in shares.items() if share >= _SHARE_OF_A_NAME] or list(shares)


def _share(name: str, text: str) -> float:
    words, folded = terms(fold(name)), fold(text).lower()
    return sum(word in folded for word in words) / max(1, len(words))
