"""Saves what a run has published, and says how it ended."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from masthead.models.brief import Status
from masthead.models.report import Report, Usage
from masthead.settings.options import RunOptions
from masthead.text import count
from starter.app.reports import comparing
from starter.app.reports.earlier_files import earlier_files
from starter.app.reports.files import export, files_of_its_grid
from starter.app.reports.stored import get_report
from starter.app.runs import inspection
from starter.app.runs.inspection import RunStatus
from starter.app.session import Session
from starter.cli import outlines, questions, terminal
from starter.cli.delivery import Delivery, save_report
from starter.cli.exits import Exit
from starter.cli.running import on_interrupt
from starter.cli.views.changes import show_changes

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


async def conclude(session: Session, run_id: str, delivery: Delivery) -> int:
    state, report, files = await inspection.status(session, run_id), None, []
    if state.is_grid:
        from starter.cli import grids

        return await grids.conclude(session, state, delivery)
    if state.status in {"complete", "partial"} and state.version:
        report = await get_report(session, run_id, state.version)
        published = await export(session, run_id, state.version, RunOptions(formats=state.formats))
        folder = delivery.folder(run_id)
        earlier = await earlier_files(session, folder)
        grid = await files_of_its_grid(session, run_id, state.version)
        files = save_report(folder, published.files, report, earlier=earlier, of_its_grid=grid)
        if state.is_redo and not state.cause:
            show_changes((await comparing.compare(session, run_id)).changes, terminal.say)
    return tell_outcome(state, delivery, report, files)


def tell_outcome(
    state: RunStatus, delivery: Delivery, report: Report | None = None, files: Sequence[Path] = ()
) -> int:
    on_interrupt(None)
    style = {Exit.OK: "green", Exit.FAILED: "red"}.get(EXITS[state.status], "yellow")
    headline = "The run {} awaits your answers." if state.questions else _HEADLINES[state.status]
    if state.cause and state.status in ("complete", "partial"):
        headline, style = "The run {} has no new version.", "yellow"
    terminal.say(headline.format(state.run_id), f"bold {style}")
    gaps = report.gaps if report else ()
    if state.message and state.message not in gaps and state.status != "awaiting_approval":
        terminal.say(state.message)
    for gap in gaps:
        terminal.say(f"Gap: {gap}", "yellow")
    if report:
        _describe(report, delivery, is_refresh=state.is_refresh)
    if state.remedy == "approve" and state.outline:
        outlines.offer(state.run_id, state.outline, delivery)
    if state.questions:
        questions.offer(state.questions, delivery.command("answer", state.run_id))
    for path in files:
        delivery.tell(str(path))
    if state.status == "running":
        delivery.tell(state.run_id)
    else:
        terminal.say(describe_usage(state.usage))
    if state.history_url:
        terminal.say(f"Its history: {state.history_url}")
    if advice := _NEXT.get(state.status):
        terminal.say(f"{advice}: {delivery.command('resume', state.run_id)}", "bold")
    if delivery.as_json:
        terminal.show_json(summary(state, files) | {"gaps": gaps})
    return EXITS[state.status]


def summary(state: RunStatus, files: Sequence[Path]) -> dict[str, Any]:
    return state.model_dump() | {
        "files": [str(path.absolute()) for path in files],
        "steps": [step.model_dump(exclude={"preview"}) for step in state.steps],
    }


def describe_usage(usage: Usage) -> str:
    cost = terminal.dollars(usage.cost_usd)
    if usage.cost_usd is None:
        cost += " (add the model's price to masthead.toml)"
    return (
        f"{usage.tokens_in:,} tokens in, {usage.tokens_out:,} out, "
        f"{count(usage.searches, 'search', 'searches')}. Cost of models: {cost}"
    )


def _describe(report: Report, delivery: Delivery, *, is_refresh: bool) -> None:
    cited = sum(bool(claim.passages) for claim in report.claims)
    facts = [count(cited, "cited claim"), count(len(report.sources), "source")]
    if report.failures:
        facts.append(f"{len(report.failures)} removed by the checks")
    if report.skipped:
        facts.append(f"{len(report.skipped)} unreadable (listed in report.json)")
    terminal.say(f"{report.title}: {', '.join(facts)}.")
    for claim in report.claims:
        doubts = ["its evidence has changed"] * claim.evidence_changed
        doubts += ["its sources do not support it"] * (claim.status == "unsupported")
        if doubts:
            terminal.say(
                f"Look at {claim.id}, since {' and '.join(doubts)}: {claim.text}", "yellow"
            )
    if is_refresh:
        show_changes(report.changes, delivery.tell)
