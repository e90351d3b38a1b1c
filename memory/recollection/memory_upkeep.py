"""How memories age: unused ones fade, and idle projects are compacted."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import delete, exists, extract, func, literal, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from memory import collections
from memory.database import Database, lock
from memory.recollection.forgetting import LOCK, erase
from memory.sources import evidence
from memory.tables.knowledge import holdings, memories, memory_vectors

IDLE_AFTER = timedelta(days=30)
HALF_LIFE = timedelta(days=90)
ARCHIVE_BELOW = 0.2
ARCHIVE_LIFE = timedelta(days=365)
FINDINGS_KEPT = 20  # An idle project keeps so many of its most valuable findings.

ACTIVE = memories.c.state == "active"
_FADES = memories.c.kind != "preference"
_DECAY_STEP = timedelta(days=1)


class UpkeepCounts(NamedTuple):
    expired: int  # Memories deleted.
    decayed: int
    archived: int
    compacted: int  # Projects.


async def upkeep(db: Database, now: datetime) -> UpkeepCounts:
    """Age the memories up to `now`. Doing so twice changes nothing."""
    long_archived = (memories.c.state == "archived") & (memories.c.decayed_at < now - ARCHIVE_LIFE)
    elapsed = extract("epoch", literal(now) - memories.c.decayed_at)
    # Capped, since Postgres calls a result too close to zero an error.
    halvings = func.least(elapsed / HALF_LIFE.total_seconds(), 50)
    async with db.begin() as connection:
        await lock(connection, LOCK)
        expired = await erase(connection, _FADES & long_archived)
        idle = await _idle_projects(connection, now - IDLE_AFTER)
        surplus = sum([await _compact(connection, project, now) for project in idle])
        decayed = await connection.execute(
            update(memories)
            .where(ACTIVE, _FADES, memories.c.decayed_at <= now - _DECAY_STEP)
            .values(value=memories.c.value * func.power(0.5, halvings), decayed_at=now)
        )
        faded = await connection.execute(
            update(memories)
            .where(ACTIVE, _FADES, memories.c.value < ARCHIVE_BELOW)
            .values(state="archived")
        )
        inactive = exists().where(memories.c.id == memory_vectors.c.memory, ~ACTIVE)
        await connection.execute(delete(memory_vectors).where(inactive))
    return UpkeepCounts(expired, decayed.rowcount, faded.rowcount + surplus, len(idle))


async def _idle_projects(connection: AsyncConnection, since: datetime) -> list[str]:
    """The projects that have short-term memories or evidence, and no run since that time."""
    prefix = collections.project("")
    signs = (
        select(
            memories.c.project,
            memories.c.used_at,
            (ACTIVE & (memories.c.tier == "short-term")).label("compactable"),
        )
        .where(memories.c.project.is_not(None))
        .union_all(
            select(
                func.substr(holdings.c.collection, len(prefix) + 1), holdings.c.held_at, true()
            ).where(holdings.c.collection.startswith(prefix))
        )
        .subquery()
    )
    idle = await connection.scalars(
        select(signs.c.project)
        .group_by(signs.c.project)
        .having(func.max(signs.c.used_at) < since, func.bool_or(signs.c.compactable))
    )
    return sorted(idle)


async def _compact(connection: AsyncConnection, project: str, now: datetime) -> int:
    """Make a project's memories long-term, but archive its lesser findings. Returns how many."""
    own = ACTIVE & (memories.c.project == project) & (memories.c.tier == "short-term")
    surplus = (
        select(memories.c.id)
        .where(own, memories.c.kind == "finding")
        .order_by(memories.c.value.desc(), memories.c.used_at.desc(), memories.c.id)
        .offset(FINDINGS_KEPT)
    )
    archived = await connection.execute(
        update(memories).where(memories.c.id.in_(surplus)).values(state="archived", decayed_at=now)
    )
    await connection.execute(update(memories).where(own).values(tier="long-term"))
    await evidence.empty(connection, collections.project(project))
    return archived.rowcount
