"""The registry of workers. Each says, every few seconds, that it lives and what it serves."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert

from masthead import RELEASE
from memory.database import Database
from memory.tables.runs import workers

BEAT_SECONDS = 2
LIVE_FOR = timedelta(seconds=8)


async def beat(db: Database, worker_id: str, capabilities: Sequence[str]) -> None:
    entry = {"capabilities": list(capabilities), "release": RELEASE, "beat_at": func.now()}
    statement = insert(workers).values(id=worker_id, **entry)
    async with db.begin() as connection:
        await connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=entry))


async def leave(db: Database, worker_id: str) -> None:
    """Take a worker off the registry, together with any that have died."""
    long_dead = workers.c.beat_at < func.now() - timedelta(hours=1)
    async with db.begin() as connection:
        await connection.execute(delete(workers).where((workers.c.id == worker_id) | long_dead))


async def live(db: Database) -> dict[str, list[str]]:
    """The capabilities of each live worker, by its id, which is `pid@host`."""
    query = select(workers).where(workers.c.beat_at > func.now() - LIVE_FOR)
    async with db.begin() as connection:
        return {row.id: row.capabilities for row in await connection.execute(query)}


async def of_other_releases(db: Database) -> list[str]:
    """The ids of the live workers that run other code than this."""
    live_ones = select(workers.c.id).where(workers.c.beat_at > func.now() - LIVE_FOR)
    async with db.begin() as connection:
        return sorted(await connection.scalars(live_ones.where(workers.c.release != RELEASE)))
