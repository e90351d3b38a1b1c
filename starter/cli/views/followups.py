"""`redo` and `refresh`."""

from masthead.errors import InputError
from starter.app.reports import followups
from starter.app.reports.sources import SourceRequest
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.attending import attend
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit


async def redo(
    session: Session,
    run_id: str,
    section: str | None,
    instruction: str | None,
    changes: SourceRequest,
    delivery: Delivery,
) -> int:
    delivery.check(run_id)
    run = await followups.redo(session, run_id, section, instruction, changes)
    return await attend(session, run, delivery)


async def refresh(
    session: Session, run_id: str, every: str | None, stop: bool, delivery: Delivery
) -> int:
    if every is not None and stop:
        raise InputError("Give --every or --stop, not both.")
    seconds = None
    if stop:
        stopped = await followups.stop_refreshing(session, run_id)
        terminal.say(
            f"{run_id} is no longer refreshed." if stopped else f"{run_id} has no schedule."
        )
    elif every is not None:
        seconds = await followups.refresh_every(session, run_id, every)
        terminal.say(
            f"{run_id} will be refreshed every {every}, whenever the services are up. "
            f"`masthead status {run_id}` lists its versions."
        )
    else:
        delivery.check(run_id)
        return await attend(session, await followups.refresh(session, run_id), delivery)
    if delivery.as_json:
        terminal.show_json({"run_id": run_id, "every_seconds": seconds})
    return Exit.OK
