"""The log of what agents said to one another."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.base import Frozen
from masthead.models.messages import Envelope
from memory.database import Database, lock
from memory.tables.runs import messages


class Logged(Frozen):
    seq: int
    at: datetime
    envelope: Envelope


async def store(connection: AsyncConnection, run_id: str, envelopes: Sequence[Envelope]) -> None:
    """Add envelopes to the log. One that is already there is not added again."""
    if envelopes:
        # The lock makes messages commit in the order of their numbers, so a reader misses none.
        await lock(connection, f"messages:{run_id}")
        rows = [{"run_id": run_id, "id": e.id, "envelope": e.model_dump()} for e in envelopes]
        await connection.execute(insert(messages).on_conflict_do_nothing(), rows)


async def listing(db: Database, run_id: str, *, after: int = 0) -> list[Logged]:
    query = (
        select(messages.c.seq, messages.c.at, messages.c.envelope)
        .where(messages.c.run_id == run_id, messages.c.seq > after)
        .order_by(messages.c.seq)
    )
    async with db.begin() as connection:
        return [Logged.model_validate(row._asdict()) for row in await connection.execute(query)]
