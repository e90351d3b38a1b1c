"""`masthead run`. Modules are imported as they are needed, so that bad input fails quickly."""

from dataclasses import replace
from pathlib import Path

from masthead.errors import InputError
from masthead.settings.options import RunOptions
from starter.app.runs.requesting import prepare_run
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery, refuse_to_overwrite
from starter.cli.running import on_interrupt


async def run(
    session: Session, options: RunOptions, task: Path | None, run_id: str | None, delivery: Delivery
) -> int:
    request = prepare_run(session, options, run_id=run_id, task=task)
    run_id, delivery = request.run_id, replace(delivery, drafts=request.prepared.verbose)
    delivery.check(run_id)
    prepared = request.prepared
    given = [task, prepared.template, *prepared.documents]
    refuse_to_overwrite(delivery.folder(run_id), [*prepared.brief.formats, "json"], given)

    from starter.app.runs.starting import start

    started = await start(session, request)
    if not prepared.brief.web and started.run.brief.web:
        raise InputError(
            f"The run {run_id} exists, and it searches the web. For a run without the web, "
            "choose another --id."
        )
    leaving = f"\nTo go on with the run: {delivery.command('resume', run_id)}"
    on_interrupt(lambda: terminal.say(leaving))
    if started.is_new:
        terminal.say(f"Run {run_id}", "bold")

    from starter.cli.attending import attend
    from starter.cli.views.control import resume

    if started.is_new:
        return await attend(session, started.run, delivery)
    terminal.say(f"The run {run_id} exists, so it keeps the options that it began with.")
    return await resume(session, run_id, prepared.options, delivery)
