"""Replies that later runs may reuse until they expire."""

from datetime import timedelta
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.database import Database
from memory.tables.runs import cache


async def get(db: Database, key: str) -> Any:
    """None if there is no such entry, or it has expired."""
    query = select(cache.c.value).where(cache.c.key == key, cache.c.expires_at > func.now())
    async with db.begin() as connection:
        return await connection.scalar(query)


async def keys_starting(db: Database, prefix: str) -> list[str]:
    # The range lets Postgres use the index, which LIKE alone may not.
    nearby = cache.c.key.between(prefix, f"{prefix}zzzz")
    query = select(cache.c.key).where(nearby, cache.c.key.startswith(prefix))
    async with db.begin() as connection:
        return list(await connection.scalars(query.where(cache.c.expires_at > func.now())))


async def put(
    connection: AsyncConnection, key: str, value: Any, lifetime: timedelta, run_id: str | None
) -> None:
    entry = {"run_id": run_id, "value": value, "expires_at": func.now() + lifetime}
    statement = insert(cache).values(key=key, **entry)
    await connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=entry))


async def expire(db: Database) -> int:
    async with db.begin() as connection:
        gone = await connection.execute(delete(cache).where(cache.c.expires_at < func.now()))
    return gone.rowcount
