"""Has stored edits checked. Whatever goes wrong here, the user's words are safe already."""

import asyncio
from collections.abc import Sequence

from activities.temporal import executions
from masthead.errors import MastheadError
from masthead.models.jobs import CHECK_EDITS_WORKFLOW, EditsChecked, EditsJob
from masthead.phrases import Phrase, message_of
from masthead.publishing.edits import checks
from masthead.text import digest
from starter.app.errors import explained, operation
from starter.app.reports.stored import find_report
from starter.app.session import Session
from starter.app.workforce import Workforce

STILL_AT_WORK = Phrase(
    "edit_check_goes_on", "The check has not finished. It goes on, and its verdict will be stored."
)


@operation
async def check(
    session: Session,
    run_id: str,
    version: int | None = None,
    claims: Sequence[str] | None = None,
    *,
    wait_seconds: float,
) -> str:
    """Check these claims, or all that await it. Returns why some have no verdict yet, if any."""
    run, report = await find_report(session, run_id, version)
    due = tuple(each.claim.id for each in checks.waiting(report, claims))
    if not due:
        return ""
    job = EditsJob(run_id=run_id, version=report.version, claims=due)
    name = f"{run_id}/edits-{report.version}-{digest(*due, length=6)}"
    workforce = Workforce(session, name, run.brief.team)
    try:
        with explained():
            await workforce.engage()
            await executions.start_job(await session.client(), CHECK_EDITS_WORKFLOW, job, name)
            if not wait_seconds:
                return STILL_AT_WORK
            async with asyncio.timeout(wait_seconds):
                checked = await workforce.outcome(name, EditsChecked)
            return checked.failure
    except (TimeoutError, MastheadError) as error:
        return message_of(error) if isinstance(error, MastheadError) else STILL_AT_WORK
