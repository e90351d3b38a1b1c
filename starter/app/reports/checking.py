"""Checks any Markdown report against the pages that it links, in this process."""

import asyncio

from masthead.agents.roster import FACT_CHECKER
from masthead.checking.audit import Finding, judge, parse_report
from masthead.errors import InputError, Transient, Unreadable
from masthead.isolation.pool import for_pages
from masthead.models.access import Access
from masthead.models.base import Frozen
from masthead.models.evidence import Reading
from masthead.models.report import Usage
from masthead.models.team import Team
from masthead.providers.models.model_endpoints import missing_setting
from masthead.providers.web.fetcher import Fetcher
from masthead.publishing.markdown.fences import with_web_links
from masthead.reading.web.pages import read_page
from masthead.settings.briefs import from_command_line
from masthead.text import count
from starter.app import notices
from starter.app.handover import access_for
from starter.app.reports.fact_checking import FactChecking, needs_a_model
from starter.app.session import Session

MAX_REPORT_BYTES = 10_000_000
MAX_PAGES = 2000
PAGES_AT_ONCE = 12
PAUSE_SECONDS = 2


class Audit(Frozen):
    findings: tuple[Finding, ...]
    complete: bool = True  # False: the model gave no verdict on some claims.
    usage: Usage | None = None  # None: no model was asked.


async def check(
    session: Session, markdown: str, *, by_model: bool = True, model: str | None = None
) -> Audit:
    if len(markdown) > MAX_REPORT_BYTES:
        raise InputError(f"The report is over {MAX_REPORT_BYTES // 10**6} MB. Check it in parts.")
    sentences = await asyncio.to_thread(lambda: parse_report(with_web_links(markdown)))
    urls = list(dict.fromkeys(url for sentence in sentences for url in sentence.urls))
    if not sentences:
        raise InputError("The report holds no sentence to check.")
    if len(urls) > MAX_PAGES:
        raise InputError(f"The report cites over {MAX_PAGES:,} pages. Check it a part at a time.")
    team = await _team(session, model) if by_model else None

    notices.tell(f"Reading the {count(len(urls), 'page')} that the report cites.")
    pages, obstacles = await _read_pages(urls, session.settings.access())
    findings = await asyncio.to_thread(lambda: [judge(sentence, pages) for sentence in sentences])
    findings = [
        f.but(reason=f"{f.reason} {obstacles.get(f.url, '')}".strip())
        if f.status == "unreadable"
        else f
        for f in findings
    ]
    if not (team and (open_claims := sum(map(needs_a_model, findings)))):
        return Audit(findings=tuple(findings))
    checker = FactChecking(team, await access_for(session, team))
    notices.tell(f"Asking {team.fast[0]} about {count(open_claims, 'claim')}.")
    if team.is_small(team.fast[0]):
        notices.tell("A small model is slow, and may judge no better than --no-model does.")
    findings = await checker.review(findings)
    if unchecked := sum(finding.status == "unchecked" for finding in findings):
        notices.warn(f"{checker.trouble} No verdict on {count(unchecked, 'claim')}.".strip())
    return Audit(findings=tuple(findings), complete=not unchecked, usage=checker.usage)


async def _team(session: Session, model: str | None) -> Team:
    chosen = from_command_line(model=model).model
    team = session.settings.team(chosen, web=False)
    models = team.models_for(FACT_CHECKER.id, "fast")
    for name in models:
        if missing := missing_setting(name, session.settings.access()):
            raise InputError(f"{name} needs {missing}. Set it, or use --no-model.")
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
                obstacles[url] = str(error)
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
