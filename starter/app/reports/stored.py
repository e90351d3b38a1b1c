"""The versions of a run's report."""

from masthead.models.report import Report
from masthead.phrases import Phrase
from memory.history import reports
from memory.history.reports import Version
from memory.history.runs import Run
from starter.app.errors import NotFound, operation
from starter.app.runs import executions
from starter.app.session import Session


@operation
async def get_report(session: Session, run_id: str, version: int | None = None) -> Report:
    """The latest version, unless one is named."""
    return (await find_report(session, run_id, version))[1]


@operation
async def versions(session: Session, run_id: str) -> list[Version]:
    await executions.find(session, run_id)
    return await reports.versions(await session.db(), run_id)


async def find_report(
    session: Session, run_id: str, version: int | None = None
) -> tuple[Run, Report]:
    run, db = await executions.find(session, run_id), await session.db()
    if report := await reports.get(db, run_id, version or run.version):
        return run, report
    if stored := await reports.versions(db, run_id):
        raise NotFound(
            Phrase(
                "no_version",
                f"The run {run_id} has no version {version}. Its latest is {stored[-1].version}.",
                version=str(version),
                latest=stored[-1].version,
            )
        )
    if run.brief.grid:
        raise NotFound(Phrase("is_a_grid", f"The run {run_id} is a grid, and has no report."))
    raise NotFound(
        Phrase("no_report", f"The run {run_id} has no report. Its status is {run.status}.")
    )
