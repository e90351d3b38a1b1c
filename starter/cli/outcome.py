"""Saves what a run has published, and says how it ended."""

from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.models.brief import Status
from masthead.models.report import Report, Usage
from masthead.publishing.saving import save
from memory import calls, reports
from memory.runs import Run
from starter.app.runs import executions
from starter.app.session import Session
from starter.cli import outlines, terminal
from starter.cli.delivery import Delivery, report_json
from starter.cli.exits import Exit

EXITS: dict[Status, Exit] = {
    "running": Exit.OK,
    "complete": Exit.OK,
    "partial": Exit.GAPS,
    "parked": Exit.WAITING,
    "awaiting_approval": Exit.WAITING,
    "no_evidence": Exit.NO_EVIDENCE,
    "cancelled": Exit.FAILED,
    "failed": Exit.FAILED,
}
_HEADLINES: dict[Status, str] = {
    "running": "The run {} has started.",
    "complete": "The run {} is complete.",
    "partial": "The run {} was published with gaps.",
    "parked": "The run {} is parked.",
    "awaiting_approval": "The run {} awaits your approval of its outline.",
    "no_evidence": "The run {} found no evidence, so no report was written.",
    "cancelled": "The run {} was cancelled.",
    "failed": "The run {} failed.",
}
_NEXT: dict[Status, str] = {
    "running": "To follow it and save its files",
    "partial": "To try to fill the gaps",
    "parked": "Mend that, then",
    "cancelled": "To go on from where it stopped",
    "failed": "To go on from where it stopped",
}


async def conclude(session: Session, run: Run, delivery: Delivery) -> int:
    db, folder = await session.db(), delivery.folder(run.id)
    usage = await calls.usage(db, run.id)
    report, files = None, []
    if run.status in {"complete", "partial"} and run.version:
        published = await reports.published_files(db, run.id, run.version)
        if report := await reports.get(db, run.id, run.version):
            published["json"] = report_json(report)
        files = [save(folder, f"report.{format}", data) for format, data in published.items()]
    session.on_interrupt = lambda: None

    style = {Exit.OK: "green", Exit.FAILED: "red"}.get(EXITS[run.status], "yellow")
    terminal.say(_HEADLINES[run.status].format(run.id), f"bold {style}")
    gaps = report.gaps if report else ()
    if run.message and run.message not in gaps and run.status != "awaiting_approval":
        terminal.say(run.message)
    for gap in gaps:
        terminal.say(f"Gap: {gap}", "yellow")
    if report:
        _describe(report, run, delivery)
    if run.status == "awaiting_approval" and run.outline:
        outlines.offer(run.id, run.outline, delivery)
    for path in files:
        delivery.tell(str(path))
    if run.status == "running":
        delivery.tell(run.id)
    else:
        terminal.say(describe_usage(usage))
    if address := executions.ui_address(session, run.id):
        terminal.say(f"Its history: {address}")
    if advice := _NEXT.get(run.status):
        terminal.say(f"{advice}: {delivery.command('resume', run.id)}", "bold")
    if delivery.as_json:
        terminal.show_json(summary(run, files, usage) | {"gaps": gaps})
    return EXITS[run.status]


async def find_report(
    session: Session, run_id: str, version: int | None = None
) -> tuple[Run, Report]:
    run, db = await executions.find(session, run_id), await session.db()
    if report := await reports.get(db, run_id, version or run.version):
        return run, report
    if versions := await reports.versions(db, run_id):
        raise InputError(
            f"The run {run_id} has no version {version}. Its latest is {versions[-1].version}."
        )
    raise InputError(f"The run {run_id} has no report. Its status is {run.status}.")


def summary(run: Run, files: list[Path], usage: Usage) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "status": run.status,
        "files": [str(path.absolute()) for path in files],
        "usage": usage.model_dump(),
        "message": run.message,
        "version": run.version,
        "outline": run.outline.model_dump() if run.outline else None,
    }


def describe_usage(usage: Usage) -> str:
    cost = terminal.dollars(usage.cost_usd)
    if usage.cost_usd is None:
        cost += " (add the model's price to masthead.toml)"
    return (
        f"{usage.tokens_in:,} tokens in, {usage.tokens_out:,} out, "
        f"{terminal.count(usage.searches, 'search', 'searches')}. Cost of models: {cost}"
    )


def _describe(report: Report, run: Run, delivery: Delivery) -> None:
    cited = sum(bool(claim.passages) for claim in report.claims)
    facts = [terminal.count(cited, "cited claim"), terminal.count(len(report.sources), "source")]
    if report.removed:
        facts.append(f"{len(report.removed)} removed by the checks")
    if report.skipped:
        facts.append(f"{len(report.skipped)} unreadable (listed in report.json)")
    terminal.say(f"{report.title}: {', '.join(facts)}.")
    if run.brief.refresh:
        delivery.tell(f"{terminal.count(len(report.changes), 'claim')} changed in this version.")
        for change in report.changes:
            delivery.tell(f"{change.kind.capitalize()}:", "bold")
            for sign, text, style in (("-", change.before, "red"), ("+", change.after, "green")):
                if text:
                    delivery.tell(f"  {sign} {text}", style)
