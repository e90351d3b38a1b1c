"""`list`, `status` and `log`."""

from masthead.agents.roster import name_of
from masthead.models.brief import OPEN_STATUSES
from masthead.text import count, one_line
from starter.app.grids.reading import grid_progress
from starter.app.runs import inspection
from starter.app.session import Session
from starter.app.workforce import describe_vacancies
from starter.cli import outlines, questions, terminal
from starter.cli.delivery import Delivery
from starter.cli.outcome import describe_usage, summary
from starter.cli.progress import about, part_name, stage


async def list_runs(session: Session, project: str | None, limit: int, as_json: bool) -> None:
    found = await inspection.list_runs(session, project, limit)
    if as_json:
        terminal.show_json(
            [
                {"run_id": run.id, "status": run.status, "created_at": run.created_at}
                | run.brief.model_dump(include={"project", "question", "grid"})
                for run in found
            ]
        )
    elif found:
        terminal.show_table(
            ["Run", "Status", "Started", "Project", "Question"],
            [
                [
                    r.id,
                    r.status,
                    terminal.moment(r.created_at),
                    r.brief.project,
                    one_line(r.brief.question, 70),
                ]
                for r in found
            ],
        )
    else:
        terminal.say('There are no runs. Start one with: masthead run "your question"')


async def status(session: Session, run_id: str, delivery: Delivery) -> None:
    state = await inspection.status(session, run_id)
    stem = "grid" if state.is_grid else "report"
    saved = delivery.folder(run_id).glob(f"{stem}.*") if state.versions or state.is_grid else ()
    files = sorted(path for path in saved if path.stem == stem)  # Not report.yours.md.
    progress = await grid_progress(session, run_id) if state.is_grid else None
    if delivery.as_json:
        terminal.show_json(summary(state, files) | {"grid": progress and progress.model_dump()})
        return
    terminal.show(f"{run_id}: {state.status}", "bold")
    terminal.show(f"Question: {one_line(state.question, 300)}")
    terminal.show(f"Started {terminal.moment(state.created_at)}, in the project {state.project}")
    for line in filter(None, [state.message, *(f"Gap: {gap}" for gap in state.gaps)]):
        terminal.show(line, "yellow")
    if state.remedy == "approve" and state.outline:
        outlines.display(state.outline)
        terminal.show(f"To accept it: masthead approve {run_id} --of {state.outline_id}")
    if progress:
        unread = f", with {count(progress.cells_unread, 'unread cell')}" * bool(
            progress.cells_unread
        )
        terminal.show(f"{progress.rows_done:,} of {count(progress.rows, 'row')} filled{unread}.")
        if state.remedy == "approve":
            terminal.show(f"To see them and the first rows: masthead watch {run_id}")
    if state.questions:
        questions.offer(state.questions, f"masthead answer {run_id}")
    for step in state.steps:
        attempt = "" if step.reason else f" (attempt {step.attempt})"
        terminal.show(f"  {step.state}: {about(state.outline, step.part, stage(step))}{attempt}")
    if state.status in OPEN_STATUSES and not state.services_up:
        terminal.show("The services are not running.", "yellow")
    elif state.missing_capabilities:
        terminal.show(describe_vacancies(list(state.missing_capabilities)), "yellow")
    if state.remedy in {"mend", "raise_limit", "resume"}:
        terminal.show(f"To go on: masthead resume {run_id}")
    for version in state.versions:
        terminal.show(
            f"Version {version.version}: {version.status}, {terminal.moment(version.created_at)}"
        )
    if state.next_refresh:
        terminal.show(f"Next refresh: {terminal.moment(state.next_refresh)}")
    for path in files:
        terminal.show(str(path))
    if (state.versions or (progress and progress.cells_done)) and not files:
        terminal.show(f"To save its files: masthead export {run_id}")
    terminal.show(describe_usage(state.usage))
    if state.history_url:
        terminal.show(f"Its history: {state.history_url}")


async def log(session: Session, run_id: str, as_json: bool) -> None:
    run, logged = await inspection.get_run(session, run_id), await inspection.log(session, run_id)
    if as_json:
        terminal.show_json([{"at": entry.at} | entry.envelope.model_dump() for entry in logged])
        return
    for entry in logged:
        envelope = entry.envelope
        part, verdict = (envelope.context.get(key, "") for key in ("part", "verdict"))
        details = filter(None, [envelope.type, part_name(run.outline, part), verdict])
        route = f"{name_of(envelope.sender)} → {name_of(envelope.recipient)}"
        terminal.show(
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}  {one_line(route)} "
            f"({one_line(', '.join(details))}): {one_line(envelope.content, 4000)}"
        )
    if not logged:
        terminal.say(f"The agents of {run_id} have not said anything yet.")
