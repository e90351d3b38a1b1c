"""Search engines: asking them, and steering round one that has become slow."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import takewhile
from statistics import median

from activities.handlers.fetching import copy_key
from activities.runtime import gate, slots
from activities.runtime.fallbacks import first_answer
from activities.runtime.preflight import require_models
from activities.runtime.step import Step, persistently
from activities.tasks.base import Nothing
from activities.tasks.coordinating import Lane
from activities.tasks.searching import Found, ProbeEngines, Search, Snippets
from masthead.errors import Blocked, NeedsAttention, ProviderError, Rejected, Transient, Unreadable
from masthead.models.brief import Brief, SourceFilter
from masthead.models.evidence import SearchHit
from masthead.models.team import Team
from masthead.providers.search import engines
from masthead.providers.search.filters import normal_url
from masthead.reading.web.pages import read_abstract
from masthead.text import digest, one_line
from memory import collections
from memory.coordination import cache
from memory.history import calls
from memory.sources import blocklist, publicity

CACHE_LIFETIME = timedelta(hours=12)
HEALTH_WINDOW, HEALTH_SAMPLE = timedelta(minutes=15), 8
PROBE_AFTER = timedelta(seconds=60)
_FEWEST_FOR_LATENCY, _FEWEST_FOR_ERRORS = 2, 6
_ATTEMPTS_IN_A_FURTHER_LANE = 5
_ATTEMPTS_WHEN_BLOCKED = 4
_LONGEST_URL = 2000


async def search(task: Search, step: Step) -> Found:
    decision = await gate.clear_query(step, task.query, (task.instruction, *task.own_words))
    found = Found()
    if decision.sent and decision.held:
        # Several queries may be alike once their private words are gone. Only one is paid for.
        async with slots.slot(step.db, f"search:{digest(decision.sent)}", 1):
            found = await _search(task.but(query=decision.sent), step)
            await persistently(partial(_cache_now, step))
    elif decision.sent:
        found = await _search(task.but(query=decision.sent), step)
    if decision.held and step.brief.approve and step.run.outline_state == "proposed":
        step.worth_recording = False  # Once the user has approved the query, it may go out whole.
    return found


async def _cache_now(step: Step) -> None:
    async with step.db.begin() as connection:
        for key, value, lifetime in step.outcome.cached:
            await cache.put(connection, key, value, lifetime, step.run.id)


async def _search(task: Search, step: Step) -> Found:
    named = _engines_now(task, step.team)

    async def ask(engine: str) -> list[SearchHit]:
        key = _cache_key(step, engine, task)
        if not step.brief.bypasses_caches and (known := await cache.get(step.db, key)):
            await step.note_cache_hit("search", engine)
            return [SearchHit.model_validate(hit) for hit in known]
        try:
            hits = await _request(step, engine, task.query, task.results, step.brief.filter)
        except Blocked as block:
            if engine == named[-1] and step.attempt < _ATTEMPTS_WHEN_BLOCKED:
                raise
            raise NeedsAttention(str(block)) from None  # The next engine is asked at once.
        for hit in (hit for hit in hits if hit.page_text):
            step.outcome.cached.append((copy_key(hit.url), hit.model_dump(), CACHE_LIFETIME))
        if hits:
            listed = [hit.model_dump(exclude={"page_text"}) for hit in hits]
            step.outcome.cached.append((key, listed, CACHE_LIFETIME))
        return hits

    await require_models(step)
    rules = [*await blocklist.blocked(step.db), *step.brief.excluded]
    try:
        hits = await first_answer(step, named, ask, partial(_probe, step))
    except ProviderError as error:
        waits = isinstance(error, Transient) and step.attempt < _ATTEMPTS_IN_A_FURTHER_LANE
        if task.lane and not waits:
            step.say("note", f"Going on without {task.engines[0]}. {error}", once=True)
            raise Rejected(str(error)) from None
        raise
    hits = [
        hit
        for hit in hits
        if len(hit.url) <= _LONGEST_URL and not any(blocklist.covers(r, hit.url) for r in rules)
    ]
    step.worth_recording = bool(hits)
    lines = tuple(one_line(f"{hit.title}: {hit.snippet or hit.abstract}", 600) for hit in hits)
    urls = tuple(normal_url(hit.url) for hit in hits)
    snippets = Snippets(lines=lines, urls=urls, query=task.query)
    return Found(
        sent=task.query,
        urls=tuple(normal_url(hit.url) for hit in hits if not hit.abstract),
        sources=await _save_abstracts(step, hits),
        snippets=step.keep(publicity.SNIPPETS, snippets) if lines else None,
    )


def _engines_now(task: Search, team: Team) -> Sequence[str]:
    """The engines for this search. The user may have changed them while the run was parked."""
    if any(set(lane) == set(task.engines) for lane in team.engines) or not team.engines:
        return task.engines
    return team.engines[min(task.lane, len(team.engines) - 1)]


async def lanes_for(step: Step, brief: Brief, team: Team) -> tuple[Lane, ...]:
    """The user's engines in the order to try them. A slow or failing one goes last."""
    lanes = []
    for named in team.engines if brief.web else ():
        troubles = {engine: await _trouble(step, team, engine) for engine in named}
        order = sorted(named, key=lambda engine: bool(troubles[engine]))
        results = min(20, team.results_per_query * (3 if brief.depth == "deep" else 1))
        if trouble := troubles[named[0]]:
            ailing = bool(troubles[order[0]])
            results = max(2, results * 3 // 5) if ailing else results
            remedy = "asking it for less" if ailing else f"using {order[0]} until it recovers"
            step.say("note", f"{named[0]} {trouble}: {remedy}.", once=True)
        lanes.append(Lane(engines=tuple(order), results=results))
    return tuple(lanes)


async def probe_engines(task: ProbeEngines, step: Step) -> Nothing:
    """Probe the engines that runs are avoiding, so that they are used again once they recover."""
    for engine in (e for lane in step.team.engines if step.brief.web for e in lane[:-1]):
        last = await calls.latest(step.db, engine, HEALTH_WINDOW, 1)
        rested = last and datetime.now(UTC) - last[0].started_at > PROBE_AFTER
        if rested and await _trouble(step, step.team, engine):
            with suppress(ProviderError):
                await _probe(step, engine)
    return Nothing()


async def _trouble(step: Step, team: Team, engine: str) -> str:
    limit = team.limit_on(engine)
    # Calls before the last quick, successful probe no longer count.
    recent = list(
        takewhile(
            lambda call: not (call.probe and call.ok and call.seconds <= limit.slow_seconds),
            await calls.latest(step.db, engine, HEALTH_WINDOW, HEALTH_SAMPLE),
        )
    )
    failed = sum(not call.ok for call in recent)
    if len(recent) >= _FEWEST_FOR_ERRORS and failed / len(recent) > limit.error_rate:
        return "is failing"
    if len(recent) >= _FEWEST_FOR_LATENCY and (
        median(call.seconds for call in recent) > limit.slow_seconds
    ):
        return f"is taking over {limit.slow_seconds:g} s"
    return ""


async def _probe(step: Step, engine: str) -> None:
    await _request(
        step, engine, f"science {uuid.uuid4().int % 1000}", 1, SourceFilter(), probe=True
    )


async def _request(
    step: Step, engine: str, query: str, limit: int, filter: SourceFilter, *, probe: bool = False
) -> list[SearchHit]:
    interval = engines.MIN_INTERVAL.get(engine, 0)
    async with (
        slots.at_service(step, engine, at_once=1 if interval else None, interval=interval),
        step.calling("search", engine, probe=probe),
    ):
        return await engines.search(engine, query, limit=limit, filter=filter, access=step.access)


async def _save_abstracts(step: Step, hits: Sequence[SearchHit]) -> tuple[str, ...]:
    saved = []
    for hit in (hit for hit in hits if hit.abstract):
        with suppress(Unreadable):
            reading = read_abstract(hit)
            collection = collections.run(step.run.id)
            await persistently(partial(publicity.save_public, step.db, reading, collection))
            saved.append(reading.source.id)
    return tuple(saved)


def _cache_key(step: Step, engine: str, task: Search) -> str:
    server = step.access.get(f"{engine.upper()}_BASE_URL") + step.access.get(
        f"{engine.upper()}_URL"
    )
    filter = step.brief.filter.model_dump_json()
    return "search-" + digest(engine, server, task.query, str(task.results), filter, length=32)
