"""Adds rows to a grid, and keeps those that it has."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from masthead.errors import InputError
from masthead.grids.things import checked_things
from masthead.phrases import Phrase
from masthead.settings.options import RunOptions
from memory.grids import plans
from memory.history.runs import Run
from starter.app.documents import Upload
from starter.app.errors import operation
from starter.app.grids.reading import no_grid
from starter.app.grids.starting import prepare_grid, start_grid
from starter.app.runs import executions
from starter.app.session import Session


@operation
async def add_rows(
    session: Session, run_id: str, names: Sequence[str] = (), uploads: Sequence[Upload] = ()
) -> Run:
    run, db = await executions.find(session, run_id), await session.db()
    if (plan := await plans.get(db, run_id)) is None:
        raise no_grid(run_id)
    if plan.rows_are == "documents" and not run.brief.documents:
        text = (
            "This grid's rows are a library's documents. Add to the library, and update the grid."
        )
        raise InputError(Phrase("rows_of_library", text))
    if plan.rows_are == "documents" and (names or not uploads):
        raise InputError(Phrase("rows_are_files", "This grid's rows are documents. Give files."))
    options = RunOptions(approve=plan.needs_approval)
    request = await asyncio.to_thread(
        prepare_grid, session, options, run_id=run_id, rows=names, uploads=uploads
    )
    known = await plans.things_of(db, run_id) if request.things else []
    taken = {thing.name.casefold() for thing in known}
    new = [thing for thing in request.things if thing.name.casefold() not in taken]
    return (await start_grid(session, replace(request, things=checked_things([*known, *new])))).run
