"""Further work on a finished report: a question, one section again, or all of it afresh."""

import re
import secrets
from typing import Any

from activities.temporal import schedules
from masthead.errors import InputError
from masthead.models.brief import OPEN_STATUSES, Redo
from masthead.models.jobs import ASK_WORKFLOW, Answer, AskJob
from masthead.models.report import Report
from masthead.settings import values
from masthead.settings.briefs import checked_text, from_command_line
from masthead.settings.languages import language_of
from masthead.text import one_line
from memory.history import reports, runs, steps
from memory.history.runs import Run
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.handover import require_language
from starter.app.reports.rereading import read_again
from starter.app.reports.stored import find_report
from starter.app.runs import executions
from starter.app.runs.resuming import reopen, until_closed
from starter.app.session import Session
from starter.app.workforce import Workforce

# Each refresh is a paid run. This also catches "1m" or "6m" typed for months.
SHORTEST_INTERVAL_MINUTES = 15


@operation
async def ask(session: Session, run_id: str, question: str, language: str | None = None) -> Answer:
    run, job = await prepare_ask(session, run_id, question, language)
    job_id = f"{run_id}/ask-{secrets.token_hex(4)}"
    workforce = Workforce(session, job_id, run.brief.team)
    await workforce.engage()
    notices.tell("Researching the question, and checking the answer.")
    answer = await workforce.execute(ASK_WORKFLOW, job, job_id, Answer)
    return await with_report(session, run_id, answer)


async def prepare_ask(
    session: Session, run_id: str, question: str, language: str | None = None
) -> tuple[Run, AskJob]:
    question = checked_text(question, "question")
    language = from_command_line(language=language).language or language_of(question)
    run, _ = await find_report(session, run_id)
    if run.brief.team:
        require_language(run.brief.team, language)
    parts = await reports.parts(await session.db(), run_id)
    findings = tuple(part.but(gaps=()) for part in parts.published) if parts else ()
    return run, AskJob(run_id=run_id, question=question, language=language, findings=findings)


async def with_report(session: Session, run_id: str, answer: Answer) -> Answer:
    recorded = await steps.recorded(await session.db(), run_id, answer.record)
    return answer.but(report=reports.from_record(recorded[answer.record])) if recorded else answer


@operation
async def redo(session: Session, run_id: str, section: str, instruction: str) -> Run:
    """Returns once the work is under way. `section_index` says how a section is named."""
    instruction = checked_text(instruction, "instruction")
    run, report = await find_report(session, run_id)
    wanted = Redo(section=section_index(report, section), instruction=instruction)
    return await _new_edition(session, run, redo=wanted, refresh=False)


@operation
async def refresh(session: Session, run_id: str) -> Run:
    """Returns once the work is under way."""
    run, _ = await find_report(session, run_id)
    return await _new_edition(session, run, redo=None, refresh=True)


@operation
async def refresh_every(session: Session, run_id: str, interval: str) -> int:
    """`interval` is such as "7d". Returns it in seconds."""
    seconds = _interval(interval)
    run, _ = await find_report(session, run_id)
    await Workforce(session, run_id, run.brief.team).engage()
    await schedules.start(await session.db(), await session.client(), run, seconds)
    if run.brief.documents:
        notices.warn(
            "Workers cannot see your files, so a schedule uses the documents as they were last "
            f"read. `masthead refresh {run_id}` reads them again."
        )
    return seconds


@operation
async def stop_refreshing(session: Session, run_id: str) -> bool:
    """Delete a run's refresh schedule. Returns whether it had one."""
    await find_report(session, run_id)
    return await schedules.stop(await session.db(), await session.client(), run_id)


def section_index(report: Report, name: str) -> int:
    """Find a section by its number, its heading or part of it, "introduction" or "conclusion"."""
    wanted = " ".join(name.casefold().split())
    body = [index for index, section in enumerate(report.sections) if section.role == "body"]
    numbered = {str(number): index for number, index in enumerate(body, 1)}
    if wanted in numbered:
        return numbered[wanted]
    headings = [" ".join(section.heading.casefold().split()) for section in report.sections]
    exact = [i for i, s in enumerate(report.sections) if wanted in (headings[i], s.role)]
    partial = [i for i, heading in enumerate(headings) if wanted in heading]
    matches = exact or (partial if len(wanted) > 2 or not wanted.isascii() else [])
    if len(matches) == 1:
        return matches[0]
    choices = [f"{n} ({one_line(report.sections[i].heading, 40)})" for n, i in numbered.items()]
    choices += [section.role for section in report.sections if section.role != "body"]
    raise InputError(
        f"'{one_line(name, 40)}' does not name one section. Choose from {', '.join(choices)}."
    )


async def _new_edition(session: Session, run: Run, **work: Any) -> Run:
    busy = Conflict(
        f"The run {run.id} has not ended. Finish it with `masthead resume`, or cancel it."
    )
    run = await executions.reconciled(session, await session.client(), run)
    if run.status in OPEN_STATUSES:
        raise busy
    brief = run.brief.but(edition=run.brief.edition + 1, approve=False, **work)
    workforce = Workforce(session, run.id, brief.team)
    has_own_worker = await workforce.summon()
    await workforce.during(until_closed(session, run.id))
    async with session.exclusive(run.id):
        if (await executions.find(session, run.id)).status in OPEN_STATUSES:
            raise busy
        if brief.refresh and brief.documents:
            await read_again(session, run.id)
        if not await runs.claim_edition(await session.db(), run.id, brief):
            raise busy
        if has_own_worker:
            await workforce.brief_the_worker()
        return await reopen(session, run.id, brief)


def _interval(text: str) -> int:
    try:
        if text.strip().isdigit():  # "7" taken as seconds would run up a bill.
            raise ValueError(f"{text} needs a unit, as in {text}d or {text}h")
        if (seconds := round(values.seconds(text))) < SHORTEST_INTERVAL_MINUTES * 60:
            raise ValueError(
                f"each refresh is a paid run, so give at least {SHORTEST_INTERVAL_MINUTES}m "
                "(m is minutes; a month is 30d)"
            )
        return seconds
    except ValueError as error:
        raise InputError(f"--every: {error}.") from None


def numbered(report: Report) -> tuple[str, list[str]]:
    """The text with numbered citations, and the id of the passage behind each number."""
    from masthead.publishing.report_json import as_json

    flat = as_json(report)
    claims = {claim.id: claim for claim in flat.claims}
    numbers: dict[str, int] = {}

    def cite(marker: re.Match[str]) -> str:
        claim = claims.get(marker[1])
        if claim is None:
            return ""
        labels = [f"[{numbers.setdefault(p, len(numbers) + 1)}]" for p in claim.passages]
        return "".join(labels) + ("" if claim.status == "supported" else f" ({claim.status})")

    text = "\n\n".join(section.markdown for section in flat.sections)
    return re.sub(r"\[\^(\w+)\]", cite, text), list(numbers)
