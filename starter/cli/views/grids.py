"""`grid` and `correct`, and what `approve` and `export` do for a grid."""

from collections.abc import Sequence
from pathlib import Path

from masthead.errors import InputError
from masthead.settings.options import RunOptions
from starter.app.grids.requesting import prepare_grid
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery
from starter.cli.running import on_interrupt


async def grid(
    session: Session,
    options: RunOptions,
    run_id: str | None,
    columns: Sequence[str],
    rows: Sequence[str],
    rows_file: Path | None,
    delivery: Delivery,
) -> int:
    request = prepare_grid(
        session, options, run_id=run_id, columns=columns, rows=rows, rows_file=rows_file
    )
    delivery.check(request.run_id)

    from starter.app.grids.starting import start_grid
    from starter.cli.attending import attend

    started = await start_grid(session, request)
    leaving = f"\nTo go on with the grid: {delivery.command('resume', request.run_id)}"
    on_interrupt(lambda: terminal.say(leaving))
    terminal.say(f"{'Grid' if started.is_new else 'Updating the grid'} {request.run_id}", "bold")
    return await attend(session, started.run, delivery)


async def correct(
    session: Session, run_id: str, row: str, column: str, value: str | None, delivery: Delivery
) -> None:
    from starter.app.grids.changing import correct_cell
    from starter.app.grids.reading import get_grid
    from starter.cli.grids import save_grid, shown_value

    delivery.check(run_id)
    cell = await correct_cell(session, run_id, row, column, value)
    terminal.say(f"The cell is now: {shown_value(cell, 300)}")
    paths = save_grid(await get_grid(session, run_id), delivery)
    for path in paths:
        delivery.tell(str(path))
    if delivery.as_json:
        files = [str(path.absolute()) for path in paths]
        terminal.show_json({"cell": cell.model_dump(), "files": files})


async def export(
    session: Session,
    run_id: str,
    formats: Sequence[str] | None,
    delivery: Delivery,
    packed: bytes | None = None,
) -> int:
    from masthead.publishing.grids.files import GRID_FORMATS
    from starter.app.grids.reading import get_grid
    from starter.cli.exits import Exit
    from starter.cli.grids import save_grid

    if unknown := [name for name in formats or () if name not in GRID_FORMATS]:
        choice = ", ".join(GRID_FORMATS)
        raise InputError(f"A grid has no format {unknown[0]}. Choose from {choice}, zip.")
    loaded = await get_grid(session, run_id)
    paths = save_grid(
        loaded, delivery, GRID_FORMATS if formats is None else ["json", *formats], packed
    )
    if loaded.status not in ("complete", "partial"):
        terminal.warn(f"The grid is unfinished. To go on: {delivery.command('resume', run_id)}")
    for path in paths:
        delivery.tell(str(path))
    if delivery.as_json:
        terminal.show_json({"files": [str(path.absolute()) for path in paths], "gaps": []})
    return Exit.OK
