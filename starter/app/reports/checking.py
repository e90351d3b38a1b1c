"""Checks any Markdown report against the pages that it links, in this process."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing

from masthead.agents.roster import FACT_CHECKER
from masthead.checking.audit import Finding, judge, parse_report
from masthead.errors import InputError, Transient, Unreadable
from masthead.isolation.pool import for_documents, for_pages
from masthead.models.access import Access
from masthead.models.base import Frozen
from masthead.models.evidence import Reading
from masthead.models.report import Usage
from masthead.models.team import Team
from masthead.phrases import Phrase, message_of
from masthead.providers.models.model_endpoints import missing_setting
from masthead.providers.web.fetcher import Fetcher
from masthead.publishing.markdown.fences import with_web_links
from masthead.reading.web.pages import read_page
from masthead.reading.with_links import WORD_SUFFIXES, markdown_of
from masthead.reasons import recognised
from masthead.settings.briefs import from_command_line
from masthead.text import count, one_line
from starter.app import notices
from starter.app.handover import access_for
from starter.app.reports.fact_checking import FactChecking, needs_a_model
from starter.app.session import Session

MAX_REPORT_BYTES = 10_000_000
MAX_PAGES = 2000
PAGES_AT_ONCE = 12
PAUSE_SECONDS = 2
_READ_IN_PLACE_BYTES = 1_000_000  # Larger files, and archives, get a process with limits.


class Audit(Frozen):
    findings: tuple[Finding, ...]
    complete: bool = True  # False: the model gave no verdict on some claims.
    usage: Usage | None = None  # None: no model was asked.


async def check(
    session: Session, markdown: str, *, by_model: bool = True, model: str | None = None
) -> Audit:
    if len(markdown) > MAX_REPORT_BYTES:
        megabytes = MAX_REPORT_BYTES // 10**6
        problem = f"The report is over {megabytes} MB. Check it in parts."
        raise InputError(Phrase("report_too_long", problem, megabytes=megabytes))
    sentences = await asyncio.to_thread(lambda: parse_report(with_web_links(markdown)))
    urls = list(dict.fromkeys(url for sentence in sentences for url in sentence.urls))
    if not sentences:
        raise InputError(Phrase("no_sentences", "The report holds no sentence to check."))
    if len(urls) > MAX_PAGES:
        problem = f"The report cites over {MAX_PAGES:,} pages. Check it a part at a time."
        raise InputError(Phrase("too_many_pages", problem, pages=MAX_PAGES))
    team = await _team(session, model) if by_model else None

    notices.tell(f"Reading the {count(len(urls), 'page')} that the report cites.")
    pages, obstacles = await _read_pages(urls, session.settings.access())
    findings = await asyncio.to_thread(lambda: [judge(sentence, pages) for sentence in sentences])
    findings = [_with_obstacle(finding, obstacles) for finding in findings]
    if not (team and (open_claims := sum(map(needs_a_model, findings)))):
        return Audit(findings=tuple(findings))
    checker = FactChecking(team, await access_for(session, team))
    notices.tell(f"Asking {team.fast[0]} about {count(open_claims, 'claim')}.")
    if team.is_small(team.fast[0]):
        notices.tell("A small model is slow, and may judge no better than --no-model does.")
    findings = await checker.review(findings)
    if unchecked := sum(finding.status == "unchecked" for finding in findings):
        warning = f"{checker.trouble} No verdict on {count(unchecked, 'claim')}.".strip()
        notices.warn(Phrase("no_verdicts", warning, n=unchecked, detail=checker.trouble))
    return Audit(findings=tuple(findings), complete=not unchecked, usage=checker.usage)


async def text_of(name: str, data: bytes) -> str:
    """A report's file as Markdown, with the links of a Word file or of HTML written out."""
    try:
        if not name.lower().endswith(tuple(WORD_SUFFIXES)) and len(data) <= _READ_IN_PLACE_BYTES:
            return await asyncio.to_thread(markdown_of, name, data)
        async with aclosing(for_documents()) as parsers:
            return await parsers.run(markdown_of, name, data)
    except Unreadable as error:
        name, why = one_line(name, 200), _reason_in(error)
        raise InputError(Phrase("file_refused", f"{name}: {why}", name=name, why=why)) from None


def _reason_in(error: Exception) -> str:
    message = message_of(error)
    return message if isinstance(message, Phrase) else recognised(message)


def _with_obstacle(finding: Finding, obstacles: Mapping[str, str]) -> Finding:
    if finding.status != "unreadable" or not (why := obstacles.get(finding.url)):
        return finding
    reason = Phrase("page_obstacle", f"{finding.reason} {why}", what=finding.reason, why=why)
    return finding.but(reason=reason)


async def _team(session: Session, model: str | None) -> Team:
    chosen = from_command_line(model=model).model
    team = session.settings.team(chosen, web=False)
    models = team.models_for(FACT_CHECKER.id, "fast")
    for name in models:
        if missing := missing_setting(name, session.settings.access()):
            problem = f"{name} needs {missing}. Set it, or use --no-model."
            raise InputError(Phrase("checker_needs", problem, model=name, setting=missing))
    return team.but(fast=models, smart=models, agents={})


async def _read_pages(
    urls: list[str], access: Access
) -> tuple[dict[str, Reading | None], dict[str, str]]:
    """Each page, and why those that are None could not be read."""
    fetcher, parsers, slots = Fetcher(), for_pages(), asyncio.Semaphore(PAGES_AT_ONCE)
    obstacles: dict[str, str] = {}

    pages: dict[str, Reading | None] = dict.fromkeys(urls)
    busy: list[str] = []

    async def read(url: str) -> None:
        async with slots:
            try:
                pages[url] = await parsers.run(read_page, await fetcher.fetch(url, access))
            except (Unreadable, Transient) as error:
                obstacles[url] = _reason_in(error)
                busy.extend([url] * isinstance(error, Transient))

    try:
        await asyncio.gather(*map(read, urls))
        if busy:  # A site that was busy may have recovered.
            await asyncio.sleep(PAUSE_SECONDS)
            await asyncio.gather(*map(read, list(busy)))
        return pages, obstacles
    finally:
        await fetcher.aclose()
        await parsers.aclose()
