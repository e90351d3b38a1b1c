"""Further work on a finished report: one section again, other sources, or all of it afresh."""

from collections.abc import Awaitable, Callable

from activities.temporal import schedules
from masthead.errors import InputError
from masthead.models.brief import OPEN_STATUSES, Brief, Redo
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.settings import values
from masthead.settings.briefs import checked_text
from masthead.text import one_line
from memory.history import runs
from memory.history.runs import Run
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.reports import sources
from starter.app.reports.rereading import read_again
from starter.app.reports.sources import SourceRequest
from starter.app.reports.stored import find_report
from starter.app.runs import executions
from starter.app.runs.resuming import reopen, until_closed
from starter.app.session import Session
from starter.app.workforce import Workforce

# Each refresh is a paid run. This also catches "1m" or "6m" typed for months.
SHORTEST_INTERVAL_MINUTES = 15
_SAME_SOURCES = SourceRequest()


@operation
async def redo(
    session: Session,
    run_id: str,
    section: str | None = None,
    instruction: str | None = None,
    changes: SourceRequest = _SAME_SOURCES,
    *,
    builds_on: int | None = None,
) -> Run:
    """Rewrite a section, change the sources, or both. Returns once the work is under way.

    `section_index` says how a section is named. `builds_on` is the version that the user has before
    them, which must be the latest.
    """
    if section is None and instruction is None and not changes:
        raise InputError(
            Phrase(
                "nothing_to_redo",
                "Name a section and an instruction, or change the sources with --docs, --url or "
                "--exclude.",
            )
        )
    run, report = await find_report(session, run_id)
    if builds_on not in (None, report.version):
        text = f"Further work builds on the latest version, which is {report.version}."
        raise Conflict(Phrase("not_the_latest", text, version=report.version))
    wanted = Redo()
    if section is not None or instruction is not None:
        wanted = _rewrite(report, section or "", checked_text(instruction, "instruction"))
    brief = run.brief.but(edition=run.brief.edition + 1, approve=False, redo=wanted, refresh=False)
    change = await sources.checked(session, run, report, brief, changes)
    started = await _new_edition(session, run, change.brief, change.store)
    notices.tell(f"Building on version {report.version}, the latest.")
    return started


def _rewrite(report: Report, section: str, instruction: str) -> Redo:
    index = section_index(report, section)
    part, is_the_users = report.sections[index].part, report.sections[index].author == "user"
    if is_the_users and not part:
        text = "You added that section yourself, so it has no plan to be rewritten from. Edit it."
        raise InputError(Phrase("own_section", text))
    return Redo(section=index, part=part, instruction=instruction)


@operation
async def refresh(session: Session, run_id: str) -> Run:
    """Returns once the work is under way."""
    run, _ = await find_report(session, run_id)
    return await _new_edition(session, run, run.brief.next_refresh(), _read_documents_again)


async def _read_documents_again(session: Session, run_id: str) -> None:
    if (await executions.find(session, run_id)).brief.documents:
        await read_again(session, run_id)


@operation
async def refresh_every(session: Session, run_id: str, interval: str) -> int:
    """`interval` is such as "7d". Returns it in seconds."""
    seconds = _interval(interval)
    run, _ = await find_report(session, run_id)
    await Workforce(session, run_id, run.brief.team).engage()
    await schedules.start(await session.db(), await session.client(), run, seconds)
    if run.brief.documents:
        text = (
            "Workers cannot see your files, so a schedule uses the documents as they were last "
            f"read. `masthead refresh {run_id}` reads them again."
        )
        notices.warn(Phrase("schedule_uses_stored_files", text))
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
    text = f"'{one_line(name, 40)}' does not name one section. Choose from {', '.join(choices)}."
    raise InputError(Phrase("no_such_section", text))


async def _new_edition(
    session: Session, run: Run, brief: Brief, store: Callable[[Session, str], Awaitable[None]]
) -> Run:
    """`store` puts the files that the work needs into the database."""
    text = f"The run {run.id} has not ended. Finish it with `masthead resume`, or cancel it."
    busy = Conflict(Phrase("still_at_work", text))
    run = await executions.reconciled(session, await session.client(), run)
    if run.status in OPEN_STATUSES:
        raise busy
    workforce = Workforce(session, run.id, brief.team)
    has_own_worker = await workforce.summon()
    await workforce.during(until_closed(session, run.id))
    async with session.exclusive(run.id):
        now = await executions.find(session, run.id)
        if now.status in OPEN_STATUSES or now.brief.edition != run.brief.edition:
            raise busy
        await store(session, run.id)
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
        said = Phrase("bad_interval", f"--every: {error}.", minutes=SHORTEST_INTERVAL_MINUTES)
        raise InputError(said) from None
