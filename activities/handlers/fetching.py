"""Fetches one web page, and saves it among a run's sources."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from activities.runtime import gate, slots
from activities.runtime.step import Step, persistently
from activities.tasks.fetching import Fetch, Page
from masthead import reasons
from masthead.errors import Forbidden, NeedsScripts, Transient, Unreadable
from masthead.models.evidence import Reading, SearchHit, Source
from masthead.models.report import Skipped
from masthead.providers.search.filters import admits_date, admits_url, normal_url
from masthead.providers.web import guard
from masthead.reading.web.fetched import PDF_TYPES
from masthead.tabular.pages import read_copy_with_tables, read_page_with_tables
from masthead.text import digest
from memory import collections
from memory.coordination import cache
from memory.sources import blocklist, evidence, originals, page_tables, publicity

CACHE_LIFETIME = timedelta(hours=24)
_LINKS_LIFETIME = timedelta(days=7)
_LONGEST_RETRY_AFTER = 60
_SILENCE_SECONDS = 8  # A page that fails only after so long gets one more try, not three.


def skipped_prefix(edition: int) -> str:
    return f"skipped-{edition}-"


async def fetch(task: Fetch, step: Step) -> Page:
    is_listed = await publicity.is_listed(step.db, step.run.id, task.url)
    if not is_listed and (refusal := await gate.refusal_of(step, task.url)):
        return Page(reason=refusal)
    started = datetime.now(UTC)
    try:
        page = Page(source=(await _read(task.url, step, is_listed=is_listed)).id)
    except Unreadable as error:
        page = Page(reason=str(error))
    except Transient as error:
        _note_outcome(task, step, str(error))  # The section may not wait for another attempt.
        hung = (datetime.now(UTC) - started).total_seconds() > _SILENCE_SECONDS
        tries = task.tries // 2 if hung else task.tries
        if step.attempt < tries and (error.retry_after or 0) <= _LONGEST_RETRY_AFTER:
            raise
        page = Page(reason=str(error), may_recover=True)
        step.worth_recording = False
    unread = page.source and await cache.get(step.db, _unread_key(page.source))
    _note_outcome(task, step, unread or page.reason, partly=bool(unread))
    return page


def _note_outcome(task: Fetch, step: Step, reason: str, *, partly: bool = False) -> None:
    """For the report's list of skipped pages. A later success overwrites it with no reason."""
    skipped = Skipped(name=task.url, reason=reason, partly=partly)
    step.outcome.records[skipped_prefix(task.edition) + digest(task.url)] = skipped.model_dump()


async def _read(url: str, step: Step, *, is_listed: bool) -> Source:
    brief = step.brief
    rules = [*await blocklist.blocked(step.db), *brief.excluded]
    named = url in brief.urls  # Pages that the user named are exempt from the filters.

    def allowed(address: str) -> bool:
        blocked = any(blocklist.covers(rule, address) for rule in rules)
        return not blocked and (named or admits_url(brief.filter, address))

    if not allowed(url):
        raise Unreadable(reasons.BLOCKED)
    async with slots.slot(step.db, f"page:{digest(url)}", 1):
        source = await _cached(url, step) or await _download(url, step, allowed, is_listed)
    if not allowed(source.url) or not (named or admits_date(brief.filter, source.published)):
        raise Unreadable(reasons.FILTERED)
    return source


async def _cached(url: str, step: Step) -> Source | None:
    """A recent copy of the page, if it is public. This run may be barred from a private host."""
    # Even a fresh run shares a fetch that another worker finished while this one waited.
    is_fresh = step.brief.bypasses_caches or step.brief.is_just_added(url)
    age = datetime.now(UTC) - step.queued_at if is_fresh else CACHE_LIFETIME
    address = await cache.get(step.db, _address_key(url)) or url
    source = await evidence.recent_source(step.db, address, age)
    if not (source and await publicity.public_among(step.db, [source.id])):
        return None
    await evidence.hold(step.db, collections.run(step.run.id), [source.id])
    await step.note_cache_hit("page", urlsplit(url).hostname or "")
    return source


async def _download(
    url: str, step: Step, allowed: Callable[[str], bool], is_listed: bool
) -> Source:
    pdf = b""
    try:
        async with step.calling("page", urlsplit(url).hostname or ""):
            fetched = await step.resources.fetcher.fetch(url, step.access, allowed)
        reading, tables = await step.resources.page_parsers.run(read_page_with_tables, fetched)
    except (Forbidden, NeedsScripts):
        if not (copy := await cache.get(step.db, copy_key(url))):
            raise
        hit = SearchHit.model_validate(copy)
        reading, tables = await step.resources.page_parsers.run(read_copy_with_tables, hit)
    else:
        await _keep_unread(reading, step)
        pdf = fetched.body if fetched.media_type in PDF_TYPES else b""
    collection, address = collections.run(step.run.id), reading.source.url
    # A page on a private host is public all the same if a search engine knows of it.
    is_known = is_listed and normal_url(address) == url
    if is_known or not await guard.is_private(address, step.access.get("MASTHEAD_ALLOW_HOSTS")):
        await persistently(lambda: publicity.save_public(step.db, reading, collection))
    else:
        await persistently(lambda: evidence.save(step.db, reading, [collection]))
    await persistently(lambda: page_tables.store(step.db, reading.source.id, tables))
    if pdf:
        await persistently(lambda: originals.keep_fetched(step.db, reading.source.id, pdf))
    if reading.note:
        step.say("note", f"{url}: {reading.note}", once=True)
    if links := [link.model_dump() for link in reading.links]:
        step.outcome.cached.append((publicity.links_key(reading.source.id), links, _LINKS_LIFETIME))
    if reading.source.url != url:
        step.outcome.cached.append((_address_key(url), reading.source.url, CACHE_LIFETIME))
    return reading.source


async def _keep_unread(reading: Reading, step: Step) -> None:
    """Cache the note on what was left unread, for other runs that reuse this page."""

    async def write() -> None:
        async with step.db.begin() as connection:
            key = _unread_key(reading.source.id)
            await cache.put(connection, key, reading.note, 2 * CACHE_LIFETIME, None)

    if reading.note:
        await persistently(write)


def _unread_key(source_id: str) -> str:
    return f"unread-{source_id}"


def copy_key(url: str) -> str:
    """The cache key of the copy of a page that a search engine returned."""
    return f"copy-{digest(normal_url(url), length=32)}"


def _address_key(url: str) -> str:
    return f"address-{digest(normal_url(url), length=32)}"
