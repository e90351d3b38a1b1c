"""Limits that hold across all workers. A lease expires, so a dead worker blocks nobody for long."""

from datetime import timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from memory.database import Database
from memory.tables.runs import leases


async def take(db: Database, name: str, slots: int, holder: str, lifetime: timedelta) -> bool:
    """Take one of the `slots` leases of this name, if one is free."""
    held = select(leases.c.slot).where(leases.c.name == name, leases.c.expires_at > func.now())
    entry = {"holder": holder, "expires_at": func.now() + lifetime}
    async with db.begin() as connection:
        taken = set(await connection.scalars(held))
        for slot in (slot for slot in range(slots) if slot not in taken):
            statement = insert(leases).values(name=name, slot=slot, **entry)
            claim = statement.on_conflict_do_update(
                index_elements=["name", "slot"], set_=entry, where=leases.c.expires_at <= func.now()
            )
            if await connection.scalar(claim.returning(leases.c.holder)) is not None:
                return True
    return False


async def renew(db: Database, holder: str, lifetime: timedelta) -> None:
    async with db.begin() as connection:
        await connection.execute(
            update(leases).where(leases.c.holder == holder).values(expires_at=func.now() + lifetime)
        )


async def give_back(db: Database, holder: str) -> None:
    async with db.begin() as connection:
        await connection.execute(delete(leases).where(leases.c.holder == holder))
