"""The user's part in a grid: approving its columns, and correcting its cells."""

from collections.abc import Sequence

from masthead.errors import InputError
from masthead.grids.columns import checked_columns
from masthead.grids.finishing import correction_to_store
from masthead.models.grid import MAX_VALUE_CHARACTERS, Cell, GridColumn
from masthead.phrases import Phrase
from masthead.settings.briefs import checked_text
from masthead.text import clean
from memory.grids import cells, plans
from memory.history.runs import Run
from starter.app.errors import Conflict, operation
from starter.app.grids.reading import find_cell
from starter.app.runs import executions, resuming
from starter.app.session import Session
from starter.app.workforce import Workforce


@operation
async def correct_cell(
    session: Session, run_id: str, row: str, column: str, text: str | None
) -> Cell:
    """An empty text means that it is not stated, and None takes the correction back."""
    own, asked = await find_cell(session, run_id, row, column)
    if text is not None:
        if len(text := clean(text).strip()) > MAX_VALUE_CHARACTERS:
            told = f"A cell holds at most {MAX_VALUE_CHARACTERS:,} characters."
            raise InputError(Phrase("long_cell", told, most=MAX_VALUE_CHARACTERS))
        text = correction_to_store(asked, text)
    await cells.correct(await session.db(), run_id, own.id, asked.name, text)
    return (await find_cell(session, run_id, own.id, asked.name))[0].cells[0]


@operation
async def approve_columns(
    session: Session,
    run_id: str,
    *,
    columns: Sequence[GridColumn | str] | None = None,
    feedback: str | None = None,
) -> Run:
    """Fill the rest, with these `columns` if any. After `feedback`, it waits for approval again."""
    if columns and feedback is not None:
        raise InputError(Phrase("columns_or_feedback", "Give columns or feedback, not both."))
    own = checked_columns(columns or ())
    feedback = "" if feedback is None else checked_text(feedback, "feedback")
    run, db = await executions.find(session, run_id), await session.db()
    workforce = Workforce(session, run_id, run.brief.team)
    if run.is_held_by("columns"):
        await workforce.engage()
    async with session.exclusive(run_id):
        run, plan = await executions.find(session, run_id), await plans.get(db, run_id)
        if plan is None or not run.is_held_by("columns"):
            text = f"The run {run_id} has no columns that await approval."
            raise Conflict(Phrase("no_columns_await", text, run=run_id))
        if feedback:
            plan = plan.but(feedback=feedback)
        else:  # Columns that the user has read and accepted count as their own words.
            plan = plan.but(columns=own or plan.columns, columns_by="user", needs_approval=False)
        await plans.save(db, run_id, plan)
        if not await workforce.deliver(run_id, "resume"):
            return await resuming.reopen(session, run_id, run.brief)
    return await executions.find(session, run_id)
