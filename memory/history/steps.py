"""The steps of a run: how each is going, and what each finished one gave."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert

from masthead.models.base import Frozen
from masthead.models.messages import Envelope
from memory.coordination import cache
from memory.database import Database
from memory.history import messages
from memory.history.calls import Call
from memory.tables.runs import calls, records, steps

StepState = Literal["running", "retrying", "parked", "failed", "cancelled", "done"]


class RecordedStep(Frozen):
    key: str
    task: str  # The activity's name.
    part: str  # "1", "2"…, "introduction" or "conclusion"; empty for the run as a whole.
    agent: str
    capability: str
    summary: str
    state: StepState = "running"
    attempt: int = 1
    reason: str = ""  # Why the last attempt failed.
    preview: str = ""  # A draft, as far as it has been written.
    queued_at: datetime
    started_at: datetime
    ended_at: datetime | None = None


@dataclass
class Outcome:
    """All that one attempt leaves behind. It is stored whole or not at all."""

    state: StepState = "cancelled"
    reason: str = ""
    strikes: int = 0
    records: dict[str, Any] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    envelopes: list[Envelope] = field(default_factory=list)
    cached: list[tuple[str, Any, timedelta]] = field(default_factory=list)


async def recorded(db: Database, run_id: str, *keys: str) -> dict[str, Any]:
    """The values that are recorded under any of these keys."""
    query = select(records.c.key, records.c.value).where(
        records.c.run_id == run_id, records.c.key.in_(keys)
    )
    async with db.begin() as connection:
        return {row.key: row.value for row in await connection.execute(query)}


async def recorded_under(db: Database, run_id: str, prefix: str) -> list[Any]:
    query = select(records.c.value).where(
        records.c.run_id == run_id, records.c.key.startswith(prefix)
    )
    async with db.begin() as connection:
        return list(await connection.scalars(query))


async def begin(db: Database, run_id: str, step: RecordedStep) -> int:
    """Note that an attempt has begun. Returns the failures so far that count against the step."""
    statement = insert(steps).values(run_id=run_id, **step.model_dump())
    again = statement.on_conflict_do_update(
        index_elements=[steps.c.run_id, steps.c.key],
        set_={
            "state": "running",
            "attempt": step.attempt,
            "preview": "",
            "reserved_tokens": 0,  # A worker that died may have left a reservation.
            "reserved_usd": 0,
            "ended_at": None,
            "updated_at": func.now(),
        },
    )
    async with db.begin() as connection:
        return int((await connection.execute(again.returning(steps.c.strikes))).scalar_one())


async def show(db: Database, run_id: str, key: str, preview: str) -> None:
    async with db.begin() as connection:
        await connection.execute(
            update(steps)
            .where(steps.c.run_id == run_id, steps.c.key == key)
            .values(preview=preview)
        )


async def end(db: Database, run_id: str | None, key: str, outcome: Outcome) -> None:
    """Store an attempt's outcome. Safe to repeat, in case the commit's reply was lost."""
    async with db.begin() as connection:
        if outcome.records:
            record = insert(records).values(run_id=run_id)
            await connection.execute(
                record.on_conflict_do_update(
                    index_elements=["run_id", "key"], set_={"value": record.excluded.value}
                ),
                [{"key": name, "value": value} for name, value in outcome.records.items()],
            )
        if outcome.calls:
            await connection.execute(
                insert(calls).values(run_id=run_id).on_conflict_do_nothing(),
                [call.model_dump() for call in outcome.calls],
            )
        for cache_key, value, lifetime in outcome.cached:
            await cache.put(connection, cache_key, value, lifetime, run_id)
        if run_id is None:
            return
        await messages.store(connection, run_id, outcome.envelopes)
        await connection.execute(
            update(steps)
            .where(steps.c.run_id == run_id, steps.c.key == key)
            .values(
                state=outcome.state,
                reason=outcome.reason,
                strikes=outcome.strikes,
                reserved_tokens=0,
                reserved_usd=0,
                updated_at=func.now(),
                ended_at=None if outcome.state == "retrying" else func.now(),
            )
        )


async def abandon_waiting(db: Database, run_id: str) -> None:
    """Mark as cancelled the steps that still waited for another attempt when the run ended."""
    waiting = (steps.c.run_id == run_id) & steps.c.state.in_(["retrying", "parked"])
    async with db.begin() as connection:
        await connection.execute(
            update(steps).where(waiting).values(state="cancelled", ended_at=func.now())
        )


async def listing(db: Database, run_id: str, *, unfinished: bool = False) -> list[RecordedStep]:
    """A run's steps, in the order in which they were queued."""
    query = select(steps).where(steps.c.run_id == run_id).order_by(steps.c.queued_at)
    if unfinished:
        query = query.where(steps.c.state.in_(["running", "retrying", "parked"]))
    async with db.begin() as connection:
        return [
            RecordedStep.model_validate(row._asdict()) for row in await connection.execute(query)
        ]
