"""`list`, `status` and `log`. They start nothing but Postgres."""

import asyncio

from temporalio.service import RPCError

from masthead.agents.roster import name_of
from masthead.text import one_line
from memory import calls, messages, reports, runs, steps
from memory.runs import Run
from starter.app.reports import schedules
from starter.app.runs import executions
from starter.app.session import Session
from starter.app.workforce import describe_vacancies, vacancies
from starter.cli import outlines, terminal
from starter.cli.delivery import Delivery
from starter.cli.outcome import describe_usage, summary
from starter.cli.progress import about, part_name, stage


async def list_runs(session: Session, project: str | None, limit: int, as_json: bool) -> None:
    found = await _current(session, await runs.listing(await session.db(), project, limit))
    if as_json:
        terminal.show_json(
            [
                {"run_id": run.id, "status": run.status, "created_at": run.created_at}
                | run.brief.model_dump(include={"project", "question"})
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
    [run] = await _current(session, [await executions.find(session, run_id)])
    db, is_open = await session.db(), run.status in executions.OPEN_STATUSES
    usage, versions = await calls.usage(db, run_id), await reports.versions(db, run_id)
    report = await reports.get(db, run_id, run.version) if run.version else None
    gaps = report.gaps if report else ()
    active = await steps.listing(db, run_id, unfinished=True) if is_open else []
    is_down = session.stack.addresses() is None
    vacant = await vacancies(session) if run.status == "running" else []
    client = await session.client_if_up() if versions else None
    refresh = await schedules.next_refresh(client, run_id) if client else None
    files = sorted(delivery.folder(run_id).glob("report.*")) if versions else []

    if delivery.as_json:
        details = {
            "question": run.brief.question,
            "project": run.brief.project,
            "gaps": gaps,
            "steps": [step.model_dump(exclude={"preview"}) for step in active],
            "missing_capabilities": vacant,
            "versions": [version.model_dump() for version in versions],
            "next_refresh": refresh,
        }
        terminal.show_json(summary(run, files, usage) | details)
        return
    terminal.show(f"{run.id}: {run.status}", "bold")
    terminal.show(f"Question: {one_line(run.brief.question, 300)}")
    terminal.show(f"Started {terminal.moment(run.created_at)}, in the project {run.brief.project}")
    for line in filter(None, [run.message, *(f"Gap: {gap}" for gap in gaps)]):
        terminal.show(line, "yellow")
    if run.status == "awaiting_approval" and run.outline:
        outlines.display(run.outline)
        terminal.show(f"To accept it: masthead approve {run_id}")
    for step in active:
        attempt = "" if step.reason else f" (attempt {step.attempt})"
        terminal.show(f"  {step.state}: {about(run, step.part, stage(step))}{attempt}")
    if is_open and is_down:
        terminal.show("The services are not running.", "yellow")
    elif vacant:
        terminal.show(describe_vacancies(vacant), "yellow")
    if run.status in {"parked", "failed", "cancelled"} or (is_open and is_down):
        terminal.show(f"To go on: masthead resume {run_id}")
    for version in versions:
        terminal.show(
            f"Version {version.version}: {version.status}, {terminal.moment(version.created_at)}"
        )
    if refresh:
        terminal.show(f"Next refresh: {terminal.moment(refresh)}")
    for path in files:
        terminal.show(str(path))
    if versions and not files:
        terminal.show(f"To save its files: masthead export {run_id}")
    terminal.show(describe_usage(usage))
    if address := executions.ui_address(session, run_id):
        terminal.show(f"Its history: {address}")


async def log(session: Session, run_id: str, as_json: bool) -> None:
    run = await executions.find(session, run_id)
    logged = await messages.listing(await session.db(), run_id)
    if as_json:
        terminal.show_json([{"at": entry.at} | entry.envelope.model_dump() for entry in logged])
        return
    for entry in logged:
        envelope = entry.envelope
        part, verdict = (envelope.context.get(key, "") for key in ("part", "verdict"))
        details = filter(None, [envelope.type, part_name(run, part), verdict])
        route = f"{name_of(envelope.sender)} → {name_of(envelope.recipient)}"
        terminal.show(
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}  {one_line(route)} "
            f"({one_line(', '.join(details))}): {one_line(envelope.content, 4000)}"
        )
    if not logged:
        terminal.say(f"The agents of {run_id} have not said anything yet.")


async def _current(session: Session, found: list[Run]) -> list[Run]:
    """The runs, checked against their workflows if Temporal is there to be asked."""
    if not any(run.status in executions.OPEN_STATUSES for run in found):
        return found
    client = await session.client_if_up()
    if client is None:
        return found
    try:
        return await asyncio.gather(*(executions.reconciled(session, client, run) for run in found))
    except RPCError as error:
        terminal.warn(f"Temporal did not answer ({error.message}), so a status may be out of date.")
        return found
