"""A grid at the terminal: its first rows, the question about its columns, and how it ended."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from masthead.grids.columns import written
from masthead.grids.estimates import describe_estimate
from masthead.models.grid import PREVIEW_ROWS, Cell, Grid, GridProgress
from masthead.publishing.grids.files import GRID_FORMATS, grid_files
from masthead.publishing.output_folder import Origin, OutputFolder
from masthead.text import clean, count, one_line
from starter.app.grids.changing import approve_columns
from starter.app.grids.reading import get_grid, grid_progress
from starter.app.runs.inspection import RunStatus
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery
from starter.cli.outcome import EXITS, describe_usage, summary
from starter.cli.running import on_interrupt

_QUESTION = "Press Enter to fill the other rows, or type what should change in the columns: "
_MOST_GAPS_TOLD = 10
_HEADLINES = {
    "complete": "The grid {} is complete.",
    "partial": "The grid {} is filled, but some cells could not be read.",
    "awaiting_approval": "The grid {} awaits your approval of its columns.",
    "parked": "The grid {} is parked.",
    "cancelled": "The grid {} was cancelled.",
    "failed": "The grid {} failed.",
}
_NEXT = {
    "partial": "To try those again",
    "parked": "Mend that, then",
    "cancelled": "To go on from where it stopped",
    "failed": "To go on from where it stopped",
}


def save_grid(
    grid: Grid,
    delivery: Delivery,
    formats: Sequence[str] = GRID_FORMATS,
    packed: bytes | None = None,
) -> list[Path]:
    made = grid_files(grid, tuple(dict.fromkeys(formats))) | ({"zip": packed} if packed else {})
    folder = OutputFolder(delivery.folder(grid.run_id), terminal.warn)
    return folder.write(
        {f"grid.{name}": data for name, data in made.items()}, Origin(run_id=grid.run_id)
    )


async def conclude(session: Session, state: RunStatus, delivery: Delivery) -> int:
    run_id, status = state.run_id, state.status
    grid = await get_grid(session, run_id)
    files = save_grid(grid, delivery) if status in ("complete", "partial") else []
    on_interrupt(None)
    style = {"complete": "green", "cancelled": "red", "failed": "red"}.get(status, "yellow")
    terminal.say(_HEADLINES.get(status, "The grid {} goes on.").format(run_id), f"bold {style}")
    if status == "awaiting_approval":
        offer(grid, await grid_progress(session, run_id), delivery)
    elif state.message:
        terminal.say(state.message)
    gaps = gaps_of(grid) if files else []
    for gap in gaps[:_MOST_GAPS_TOLD]:
        terminal.say(f"Unread: {gap}", "yellow")
    if len(gaps) > _MOST_GAPS_TOLD:
        terminal.say(f"And {count(len(gaps) - _MOST_GAPS_TOLD, 'more row')}.", "yellow")
    if grid.rows and grid.columns:
        terminal.say(describe_cells(grid))
    for path in files:
        delivery.tell(str(path))
    terminal.say(describe_usage(state.usage))
    if state.history_url:
        terminal.say(f"Its history: {state.history_url}")
    if advice := _NEXT.get(status):
        terminal.say(f"{advice}: {delivery.command('resume', run_id)}", "bold")
    if delivery.as_json:
        columns = [column.model_dump() for column in grid.columns]
        terminal.show_json(summary(state, files) | {"gaps": gaps, "columns": columns})
    return EXITS[status]


async def has_replied(session: Session, run_id: str) -> bool:
    """Show the first rows, and ask about the columns. False if the user will answer later."""
    _display(await get_grid(session, run_id), await grid_progress(session, run_id))
    while True:
        try:
            answer = clean(terminal.console().input(_QUESTION)).strip()
        except EOFError:
            terminal.say()
            return False
        if answer.lower() in ("n", "no"):
            terminal.say("Say what should change, or press Ctrl-C to decide later.")
            continue
        is_accepted = answer.lower() in ("", "y", "yes", "ok", "accept", "approve", "好", "是")
        await approve_columns(session, run_id, feedback=None if is_accepted else answer)
        return True


def offer(grid: Grid, progress: GridProgress, delivery: Delivery) -> None:
    _display(grid, progress)
    approve = delivery.command("approve", grid.run_id)
    own = delivery.command("grid", grid.run_id).replace(" grid ", " grid --id ", 1)
    terminal.say(f"To accept them:    {approve}")
    terminal.say(f'To ask for change: {approve} --feedback "..."')
    terminal.say(f'To give your own:  {own} --column "NAME: QUESTION" ...')


def describe_cells(grid: Grid) -> str:
    statuses = Counter[str](cell.status for row in grid.rows for cell in row.cells)
    order = ("found", "not_stated", "disputed", "unread", "pending")
    told = [f"{statuses[name]:,} {name.replace('_', ' ')}" for name in order if statuses[name]]
    size = f"{count(len(grid.rows), 'row')} by {count(len(grid.columns), 'column')}"
    return f"{size}: {', '.join(told)}."


def gaps_of(grid: Grid) -> list[str]:
    """One for each row that has an unread cell."""
    gaps = []
    for row in grid.rows:
        cells = zip(grid.columns, row.cells, strict=True)
        if unread := {column.name: cell.note for column, cell in cells if cell.status == "unread"}:
            which = "" if len(unread) == len(row.cells) else f" ({', '.join(unread)})"
            gaps.append(one_line(f"{row.name}{which}: {next(iter(unread.values()))}", 600))
    return gaps


def shown_value(cell: Cell, limit: int) -> str:
    match cell.value:
        case None if cell.status == "disputed":
            text = f"(disputed: {' or '.join(each.answer for each in cell.findings)})"
        case None:
            text = f"({cell.status.replace('_', ' ')})"
        case bool():
            text = "yes" if cell.value else "no"
        case tuple():
            text = "; ".join(cell.value)
        case _:
            text = (
                f"{cell.value:,}"
                if not isinstance(cell.value, str) and abs(cell.value) >= 10_000
                else str(cell.value)
            )
    return one_line(text, limit)


def _display(grid: Grid, progress: GridProgress) -> None:
    terminal.say("\nColumns", "bold")
    for number, column in enumerate(grid.columns, 1):
        terminal.say(f"{number:>3}. {written(column)}")
    filled = [
        row for row in grid.rows if any(c.status not in ("pending", "unread") for c in row.cells)
    ]
    for row in filled[:PREVIEW_ROWS]:
        terminal.say(f"\n{one_line(row.name)}", "bold")
        for column, cell in zip(grid.columns, row.cells, strict=True):
            unit = f" {column.unit}" if type(cell.value) in (int, float) else ""
            terminal.say(f"  {column.name}: {shown_value(cell, 200)}{unit}".rstrip())
            if cell.quote:
                terminal.say(f"    “{one_line(cell.quote, 90)}”", "dim")
    if progress.estimate and progress.estimate.cells:
        terminal.say(f"\n{describe_estimate(progress.estimate)}")
    if grid.rows_are == "things":
        terminal.say("Once accepted, the columns' words may go to a search engine.")
    terminal.say()
