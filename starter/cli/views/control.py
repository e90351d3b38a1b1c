"""`resume`, `watch`, `approve`, `answer`, `cancel` and `delete`."""

from pathlib import Path

from masthead.settings.options import RunOptions
from starter.app.runs import control, inspection, resuming
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.attending import attend
from starter.cli.delivery import Delivery


async def resume(session: Session, run_id: str, changes: RunOptions, delivery: Delivery) -> int:
    delivery.check(run_id)
    return await attend(session, await resuming.resume(session, run_id, changes), delivery)


async def watch(session: Session, run_id: str, delivery: Delivery) -> int:
    delivery.check(run_id)
    return await attend(session, await inspection.get_run(session, run_id), delivery)


async def approve(
    session: Session,
    run_id: str,
    feedback: str | None,
    outline: Path | None,
    outline_id: str | None,
    delivery: Delivery,
) -> int:
    delivery.check(run_id)
    if not outline and (await inspection.get_run(session, run_id)).brief.grid:
        from starter.app.grids.changing import approve_columns

        run = await approve_columns(session, run_id, feedback=feedback)
        return await attend(session, run, delivery)
    run = await control.approve(
        session, run_id, feedback=feedback, outline=outline, outline_id=outline_id
    )
    return await attend(session, run, delivery)


async def answer(session: Session, run_id: str, answers: list[str], delivery: Delivery) -> int:
    delivery.check(run_id)
    return await attend(session, await control.answer(session, run_id, answers), delivery)


async def cancel(session: Session, run_id: str) -> None:
    cancellation = await control.cancel(session, run_id)
    status = cancellation.run.status
    if not cancellation.was_open:
        terminal.say(f"The run {run_id} has already ended: {status.replace('_', ' ')}.")
    elif cancellation.run.is_held_by("follow_up_cancelled"):
        terminal.say(cancellation.run.message)
    elif status != "cancelled":
        terminal.say(f"The run {run_id} was published before it could be cancelled.")
    else:
        terminal.say(
            f"The run {run_id} is cancelled. Its finished steps are kept: masthead resume {run_id}"
        )


async def delete(session: Session, run_id: str) -> None:
    await control.delete(session, run_id)
    terminal.say(
        f"The run {run_id} is deleted. Files that were saved from it are left as they are."
    )
