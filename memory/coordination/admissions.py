"""Tickets, each of which admits one execution of a workflow, and the schedules that earn them."""

from datetime import datetime

from sqlalchemy import delete, exists, select
from sqlalchemy.dialects.postgresql import insert

from masthead.text import digest
from memory.database import Database
from memory.tables.executions import admissions, schedules


async def claim(db: Database, ticket: str, execution: str) -> bool:
    """Whether the ticket is this execution's. The first to show it keeps it for good."""
    claimed = insert(admissions).values(ticket=ticket, execution=execution)
    holder = claimed.on_conflict_do_update(index_elements=["ticket"], set_={"ticket": ticket})
    async with db.begin() as connection:
        return bool(await connection.scalar(holder.returning(admissions.c.execution)) == execution)


async def is_admitted(db: Database, execution: str) -> bool:
    held = exists().where(admissions.c.execution == execution)
    async with db.begin() as connection:
        return bool(await connection.scalar(select(held)))


async def note_schedule(db: Database, run_id: str, seconds: int, since: datetime) -> None:
    values = {"seconds": seconds, "since": since}
    statement = insert(schedules).values(run_id=run_id, **values)
    async with db.begin() as connection:
        await connection.execute(
            statement.on_conflict_do_update(index_elements=["run_id"], set_=values)
        )


async def forget_schedule(db: Database, run_id: str) -> None:
    async with db.begin() as connection:
        await connection.execute(delete(schedules).where(schedules.c.run_id == run_id))


async def refresh_ticket(db: Database, run_id: str, at: datetime) -> str | None:
    """A schedule earns one ticket each time that its interval has passed. None before the first."""
    async with db.begin() as connection:
        found = await connection.execute(select(schedules).where(schedules.c.run_id == run_id))
    row = found.first()
    passed = int((at - row.since).total_seconds() // row.seconds) if row else 0
    if row is None or passed < 1:
        return None
    return digest(run_id, str(row.since.timestamp()), str(passed))  # It outlives its run.
