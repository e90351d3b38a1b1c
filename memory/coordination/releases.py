"""Which release of Masthead the open work belongs to."""

from typing import Any

from sqlalchemy import delete, insert, select, update

from memory.database import Database
from memory.tables.executions import release


async def current(db: Database) -> str | None:
    """None in a database that has never had any work."""
    async with db.begin() as connection:
        name: str | None = await connection.scalar(select(release.c.name))
    return name


async def left_open(db: Database) -> Any:
    async with db.begin() as connection:
        return await connection.scalar(select(release.c.left_open))


async def note_left_open(db: Database, found: Any) -> None:
    async with db.begin() as connection:
        await connection.execute(update(release).values(left_open=found))


async def move_to(db: Database, name: str) -> None:
    async with db.begin() as connection:
        await connection.execute(delete(release))
        await connection.execute(insert(release).values(name=name))
