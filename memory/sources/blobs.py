"""The bytes of files. Each is stored once, under its checksum, for as long as anything needs it."""

import hashlib

from sqlalchemy import ColumnElement, delete, exists, func, select, true, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.database import Database
from memory.tables.knowledge import blobs, data_tables, documents
from memory.tables.originals import cited_files, fetched_files

_UNUSED = (
    ~blobs.c.kept
    & ~exists().where(documents.c.blob == blobs.c.id)
    & ~exists().where(cited_files.c.blob == blobs.c.id)
    & ~exists().where(fetched_files.c.blob == blobs.c.id)
)


def id_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


async def store(connection: AsyncConnection, blob: str, data: bytes, *, kept: bool = False) -> None:
    """Refer to it in the same transaction, unless it is `kept`."""
    refreshed = {"stored_at": func.now(), "kept": blobs.c.kept | kept}
    known = await connection.execute(update(blobs).where(blobs.c.id == blob).values(refreshed))
    if not known.rowcount:
        await connection.execute(
            insert(blobs)
            .values(id=blob, kept=kept, data=data)
            .on_conflict_do_update(index_elements=["id"], set_=refreshed)
        )


async def delete_unused(db: Database, which: ColumnElement[bool] | None = None) -> None:
    """A file that stays only because a report cites it loses its tables."""
    which = true() if which is None else which
    in_no_collection = ~exists().where(documents.c.blob == blobs.c.id)
    async with db.begin() as connection:
        free = select(blobs.c.id).where(which, ~blobs.c.kept, in_no_collection)
        free = free.where(_UNUSED | exists().where(data_tables.c.blob == blobs.c.id))
        ids = (await connection.scalars(free.with_for_update(skip_locked=True))).all()
        if not ids:
            return
        # Checked again, since an upload may have begun to use one just before it was locked.
        locked = select(blobs.c.id).where(blobs.c.id == func.any(list(ids)), in_no_collection)
        await connection.execute(delete(data_tables).where(data_tables.c.blob.in_(locked)))
        await connection.execute(delete(blobs).where(blobs.c.id == func.any(list(ids)), _UNUSED))
