"""`masthead check`: holds anyone's report against the pages that it links, in this process."""

import asyncio
from collections import Counter
from functools import partial
from pathlib import Path

from masthead.agents.roster import FACT_CHECKER
from masthead.checking.audit import Finding, judge, parse_report
from masthead.errors import (
    InputError,
    Transient,
    Unreadable,
)
from masthead.models.access import Access
from masthead.models.evidence import Reading
from masthead.models.team import Team
from masthead.providers.fetcher import Fetcher
from masthead.providers.model_endpoints import missing_setting
from masthead.publishing.fences import with_web_links
from masthead.reading.pages import read_page
from masthead.settings.briefs import from_command_line
from masthead.settings.files import read_text
from masthead.text import one_line
from starter.app.handover import access_for, settle_local_model
from starter.app.reports.second_opinion import SecondOpinion, needs_a_model, tried
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit

MAX_REPORT_BYTES = 10_000_000
MAX_PAGES = 2000
PAGES_AT_ONCE = 12


async def check(
    session: Session, file: Path, by_model: bool, model: str | None, as_json: bool
) -> int:
    if file.suffix.lower() in {".pdf", ".docx", ".json"}:
        raise InputError(f"{file.name} is not Markdown. Give the report's .md file.")
    sentences = parse_report(with_web_links(read_text(file, MAX_REPORT_BYTES)))
    urls = list(dict.fromkeys(url for sentence in sentences for url in sentence.urls))
    if not sentences:
        raise InputError(f"{file} holds no sentence to check.")
    if len(urls) > MAX_PAGES:
        raise InputError(f"{file} cites over {MAX_PAGES:,} pages. Check it a part at a time.")
    team = _team(session, model) if by_model else None

    terminal.say(f"Reading the {terminal.count(len(urls), 'page')} that {file.name} cites.")
    pages, obstacles = await _read_pages(urls, session.settings.access())
    findings = [judge(sentence, pages) for sentence in sentences]
    findings = [
        f.but(reason=f"{f.reason} {obstacles.get(f.url, '')}".strip())
        if f.status == "unreadable"
        else f
        for f in findings
    ]
    complete = True
    if team and (open_claims := sum(map(needs_a_model, findings))):
        checker = SecondOpinion(team, access_for(session, team))
        terminal.say(f"Asking {team.fast[0]} about {terminal.count(open_claims, 'claim')}.")
        if team.is_small:
            terminal.say("A small model is slow, and may judge no better than --no-model does.")
        findings = await checker.review(findings)
        if checker.trouble:
            complete = False
            terminal.warn(
                f"{checker.trouble} Checked by code alone: {checker.missed} of the claims."
            )

    if as_json:
        fields = {"text", "status", "reason", "url", "passage", "quote"}
        terminal.show_json({"claims": [finding.model_dump(include=fields) for finding in findings]})
    else:
        _show(findings)
    counts = Counter[str](finding.status for finding in findings)
    kinds = ("supported", "unsupported", "uncited", "unreadable")
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in kinds)
    (terminal.say if as_json else terminal.show)(
        f"{terminal.count(len(findings), 'claim')}: {tally}.", "bold"
    )
    return Exit.GAPS if counts["unsupported"] else Exit.OK if complete else Exit.FAILED


def _team(session: Session, model: str | None) -> Team:
    chosen = from_command_line(model=model).model
    team = settle_local_model(
        session, session.settings.team(chosen, web=False), "en", named=bool(chosen)
    )
    models = team.models_for(FACT_CHECKER.id, "fast")
    for name in models:
        if missing := missing_setting(name, session.settings.access()):
            raise InputError(f"{name} needs {missing}. Set it, or use --no-model.")
    return team.but(fast=models, smart=models, agents={})


async def _read_pages(
    urls: list[str], access: Access
) -> tuple[dict[str, Reading | None], dict[str, str]]:
    """Each page, and why those that are None could not be read."""
    fetcher, turns = Fetcher(), asyncio.Semaphore(PAGES_AT_ONCE)
    obstacles: dict[str, str] = {}

    async def read(url: str) -> Reading | None:
        async with turns:
            try:
                page = await tried(partial(fetcher.fetch, url, access))
                return await asyncio.to_thread(read_page, page)
            except (Unreadable, Transient) as error:
                obstacles[url] = str(error)
                return None

    try:
        return dict(zip(urls, await asyncio.gather(*map(read, urls)), strict=True)), obstacles
    finally:
        await fetcher.aclose()


def _show(findings: list[Finding]) -> None:
    styles = {"supported": "green", "unsupported": "bold red", "unreadable": "yellow"}
    for finding in findings:
        terminal.show(
            f"{finding.status:<11}  {one_line(finding.text, 1000)}",
            styles.get(finding.status, "dim"),
        )
        if finding.status == "uncited":
            continue
        closest = one_line(finding.quote or finding.passage, 500)
        for detail in filter(None, [finding.reason, finding.url, closest and f'"{closest}"']):
            terminal.show(f"{'':13}{one_line(detail, 600)}", "dim")
