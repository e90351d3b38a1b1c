"""Which passages are a row's own: all of its document, or the best of what names its thing."""

from collections.abc import Sequence
from itertools import groupby

from activities.runtime import exclusions
from activities.runtime.step import Step
from masthead.errors import Rejected
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt
from masthead.models.grid import GridColumn, GridPlan
from masthead.ranking.selection import interleaved
from masthead.wording import stems
from memory import collections
from memory.grids import plans
from memory.search import retrieval
from memory.search.retrieval import Query, Scope
from memory.sources import extents

MATERIAL_TOKENS = 24_000  # How much is read in one look at a named thing.
_MENTIONS, _MOST_DOCUMENTS = 60, 12
_CANDIDATES = 60  # For each column.
_OPENING_PASSAGES = 2  # They say what a source is, and often hold its chief facts.
_SHARE_OF_A_NAME = 0.6  # So that "Acme Holdings Inc." is found as "Acme Holdings".

Place = tuple[str, int, int]  # A source's id, a passage's position in it, and its tokens.


class Material(Frozen):
    places: tuple[Place, ...]


async def plan_of(step: Step) -> GridPlan:
    if plan := await plans.get(step.db, step.run.id):
        return plan
    raise Rejected(f"The run {step.run.id} has no grid. Start it with: masthead grid")


async def documents_naming(step: Step, name: str) -> tuple[str, ...]:
    """The documents that have the name, or else those that have most of it."""
    scope = Scope(collections.documents_for(step.run.id, step.brief))
    found = await retrieval.search(step.db, Query(name), scope, model=None, limit=_MENTIONS)
    words, withdrawn = set(stems(name)), await exclusions.withdrawn_sources(step)
    shares: dict[str, float] = {}
    for each in (each for each in found if each.source.id not in withdrawn):
        held = words.intersection(stems(f"{each.source.title} {each.passage.text}"))
        shares[each.source.id] = max(shares.get(each.source.id, 0), len(held) / max(1, len(words)))
    best = max(shares.values(), default=0)
    needed = best if best >= _SHARE_OF_A_NAME else 0
    return tuple(
        sorted([key for key, share in shares.items() if share >= needed][:_MOST_DOCUMENTS])
    )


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
    """All that is unread of the sources if it fits, or else the likeliest passages, in order."""
    done = set(read)
    unread = [place for place in await places_in(step, sources) if place not in done]
    if sum(tokens for _, _, tokens in unread) <= MATERIAL_TOKENS:
        return unread
    scope = Scope(sources=tuple(sources))
    ranked = [
        await retrieval.search(step.db, Query(text), scope, model=None, limit=_CANDIDATES)
        for text in [*(f"{name} {column.name} {column.question}" for column in columns), name]
    ]
    by_depth = sorted(((key, position) for key, position, _ in unread), key=lambda p: p[1])
    wanted = [
        *(place for place in by_depth if place[1] < _OPENING_PASSAGES),
        *((each.source.id, each.position) for each in interleaved(ranked)),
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
