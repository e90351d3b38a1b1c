"""Stores the user's files, and records which have been read.

A file has one slot in its collection. A new version of a file that has been read waits beside the
old one, and takes the slot only once it has been read too. So a damaged copy replaces nothing.
"""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field
from sqlalchemy import ColumnElement, Row, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead import reasons
from masthead.errors import InputError, Unreadable
from masthead.models.base import Frozen
from masthead.models.evidence import Reading
from masthead.models.report import Skipped
from masthead.reading.documents import MAX_FILE_BYTES, READER_VERSION, TOO_LARGE
from masthead.tabular.datasets import Dataset
from masthead.text import clean, digest, one_line
from memory.database import Database, lock
from memory.search import postings
from memory.sources import blobs, document_tables, evidence
from memory.tables import knowledge as tables

_blobs, _documents, _holdings = tables.blobs, tables.documents, tables.holdings
NEWER_UNREAD = "A newer copy could not be read, so the earlier one is used. "
_NEXT = "+next"  # Ends the slot of a version that waits to replace another.
_DOCUMENTS = select(_documents, func.coalesce(tables.sources.c.passages, 0).label("passages"))
_DOCUMENTS = _DOCUMENTS.outerjoin(tables.sources).order_by(_documents.c.path, _documents.c.slot)


class StoredDocument(Frozen):
    id: str
    name: str  # What citations show.
    path: str  # What identifies the file within its collection.
    state: Literal["pending", "indexed", "skipped"]
    reason: str = ""  # Why it was skipped, what was left unread, or how far reading has got.
    passages: int = 0
    is_outdated: bool = False  # A newer copy could not be read, and `reason` says why.
    newer_unread: str = Field(default="", exclude=True)  # That part of `reason` alone.

    @property
    def is_upload(self) -> bool:
        """An upload's path is only its name. Any other file's is absolute."""
        return not self.path.startswith("/")


class UploadCounts(NamedTuple):
    new: int
    unchanged: int


async def upload(
    db: Database, collection: str, files: Iterable[tuple[str, str, bytes]]
) -> UploadCounts:
    """Add files, each as its path, name and content. Returns how many were new or changed."""
    outcomes = [await _upload(db, collection, path, name, data) for path, name, data in files]
    return UploadCounts(new=outcomes.count(True), unchanged=outcomes.count(False))


async def read_outdated_again(db: Database, collection: str) -> int:
    """Queue the stored copies that an earlier version of the readers read, and count them."""
    own = _documents.c.collection == collection
    outdated = own & (_documents.c.reader < READER_VERSION)
    current = {file.path for file in await _listed(db, own & ~outdated, None)}
    queued = 0
    for file in await _listed(db, outdated & _documents.c.blob.in_(select(_blobs.c.id)), None):
        if file.path not in current:  # Otherwise a newer copy of it is waiting to be read.
            data = await content(db, file.id)
            queued += await _upload(db, collection, file.path, file.name, data)
    return queued


async def refuse(db: Database, collection: str, files: Mapping[str, Skipped]) -> None:
    """Record, by path, the files that could not even be uploaded, so that reports can name them."""
    rows = {
        _slot(collection, path): {"path": clean(path), "name": clean(f.name), "reason": f.reason}
        for path, f in files.items()
    }
    if not rows:
        return
    async with db.begin() as connection:
        await lock(connection, collection)
        for slot in await _read_already(connection, rows):
            await _keep_earlier(connection, collection, slot, rows.pop(slot)["reason"])
        if rows:
            await _remove(connection, collection, _documents.c.slot == evidence.any_of(rows))
            await connection.execute(
                insert(_documents).values(collection=collection, blob="", state="skipped"),
                [{"id": digest(slot, length=32), "slot": slot} | row for slot, row in rows.items()],
            )


async def fingerprints(db: Database, collection: str) -> dict[str, str]:
    """The SHA-256 of each file, by path. Files that could not be read are left out."""
    query = select(_documents.c.path, _documents.c.blob).order_by(_documents.c.slot)
    usable = (_documents.c.collection == collection) & (_documents.c.state != "skipped")
    async with db.begin() as connection:
        return {row.path: row.blob for row in await connection.execute(query.where(usable))}


async def backlog(db: Database, collection: str) -> tuple[int, list[str]]:
    """How many documents wait to be read, and a line of progress for each long one."""
    told = func.array_agg(_documents.c.name + ": " + _documents.c.reason + ".")
    query = select(func.count(), told.filter(_documents.c.reason != "")).where(
        _documents.c.collection == collection, _documents.c.state == "pending"
    )
    async with db.begin() as connection:
        waiting, under_way = (await connection.execute(query)).one()
    return waiting, list(under_way or ())


async def pending(db: Database, collection: str, limit: int) -> list[StoredDocument]:
    waiting = (_documents.c.collection == collection) & (_documents.c.state == "pending")
    return await _listed(db, waiting, limit)


async def documents(db: Database, collection: str) -> list[StoredDocument]:
    return await _listed(db, _documents.c.collection == collection, None)


async def source_ids(db: Database, collection: str) -> dict[str, str]:
    """What each document that has been read was read into, by the document's id."""
    query = select(_documents.c.id, tables.sources.c.id).join_from(_documents, tables.sources)
    async with db.begin() as connection:
        found = await connection.execute(query.where(_documents.c.collection == collection))
    return {row[0]: row[1] for row in found}


async def content(db: Database, document_id: str) -> bytes:
    blob = select(_documents.c.blob).where(_documents.c.id == document_id).scalar_subquery()
    async with db.begin() as connection:
        data = await connection.scalar(select(_blobs.c.data).where(_blobs.c.id == blob))
    if data is None:
        raise Unreadable(reasons.REMOVED)
    return bytes(data)


async def finish(
    db: Database, document_id: str, reading: Reading, datasets: Sequence[Dataset] = ()
) -> None:
    """Make a document searchable, unless it was removed or replaced while it was being read."""
    indexed = await asyncio.to_thread(evidence.index, reading)
    this = _documents.c.id == document_id
    async with db.begin() as connection:
        collection = await connection.scalar(select(_documents.c.collection).where(this))
        if collection is None:
            return
        await lock(connection, collection)
        if await connection.scalar(select(_documents.c.state).where(this)) in (None, "indexed"):
            return
        number = await evidence.write(connection, indexed, [collection])
        marked = await connection.execute(
            update(_documents)
            .where(this)
            .values(state="indexed", source=number, reason=one_line(reading.note, 500))
            .returning(_documents.c.blob, _documents.c.name, _documents.c.slot)
        )
        blob, name, slot = marked.one()
        await _take_the_slot(connection, collection, slot)
        await document_tables.store(connection, blob, name, datasets)
    await postings.merge(db)


async def skip(db: Database, document_id: str, reason: str) -> None:
    """Record that a document cannot be read. An earlier version of it stays in use."""
    waiting = (_documents.c.id == document_id) & (_documents.c.state == "pending")
    async with db.begin() as connection:
        collection = await connection.scalar(select(_documents.c.collection).where(waiting))
        if collection is None:
            return
        await lock(connection, collection)
        skipped = update(_documents).values(state="skipped", reason=one_line(reason, 500))
        slot = await connection.scalar(skipped.where(waiting).returning(_documents.c.slot))
        if slot and slot.endswith(_NEXT):
            await _keep_earlier(connection, collection, slot.removesuffix(_NEXT), reason)


async def note_progress(db: Database, document_id: str, told: str) -> None:
    waiting = (_documents.c.id == document_id) & (_documents.c.state == "pending")
    async with db.begin() as connection:
        await connection.execute(update(_documents).where(waiting).values(reason=one_line(told)))


async def remove(db: Database, collection: str, paths: Iterable[str]) -> None:
    async with db.begin() as connection:
        await lock(connection, collection)
        await _remove(connection, collection, _documents.c.path == evidence.any_of(paths))


async def drop(db: Database, collection: str) -> None:
    async with db.begin() as connection:
        await evidence.empty(connection, collection)
        await connection.execute(delete(_documents).where(_documents.c.collection == collection))


async def put_blob(db: Database, data: bytes) -> str:
    """Keep bytes until the runs that use them are deleted, and return their id."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"That file cannot be stored. {TOO_LARGE}")
    blob = blobs.id_of(data)
    async with db.begin() as connection:
        await blobs.store(connection, blob, data, kept=True)
    return blob


async def get_blob(db: Database, id: str) -> bytes:
    async with db.begin() as connection:
        data = await connection.scalar(select(_blobs.c.data).where(_blobs.c.id == id))
    if data is None:
        raise InputError(f"No uploaded file has the id {one_line(id, 70)}. Upload it again.")
    return bytes(data)


def _slot(collection: str, path: str) -> str:
    return digest(collection, ascii(path), length=32)


async def _upload(db: Database, collection: str, path: str, name: str, data: bytes) -> bool:
    """Returns whether the file is new or changed."""
    if len(data) > MAX_FILE_BYTES:
        await refuse(db, collection, {path: Skipped(name=name, reason=TOO_LARGE)})
        return True
    blob = blobs.id_of(data)
    slot, name = _slot(collection, path), clean(name)
    id_ = digest(slot, name, blob, str(READER_VERSION), length=32)
    this, waiting = _documents.c.id == id_, _documents.c.slot == slot + _NEXT
    async with db.begin() as connection:
        await lock(connection, collection)
        await _remove(connection, collection, waiting & ~this)
        known = update(_documents).where(this).values(newer_unread="")
        if state := await connection.scalar(known.returning(_documents.c.state)):
            if state == "skipped":  # The cause may have passed, such as a failed download of OCR.
                await connection.execute(known.values(state="pending", reason=""))
            return False
        if await _read_already(connection, [slot]):
            slot += _NEXT
        else:
            await _remove(connection, collection, _documents.c.slot == slot)
        await blobs.store(connection, blob, data)
        progress = await _adopt(connection, collection, name, blob)
        await connection.execute(
            insert(_documents).values(
                id=id_,
                slot=slot,
                collection=collection,
                path=clean(path),
                name=name,
                blob=blob,
                reader=READER_VERSION,
                **progress,
            )
        )
        if progress["state"] == "indexed":
            await _take_the_slot(connection, collection, slot)
    return True


async def _read_already(connection: AsyncConnection, slots: Iterable[str]) -> Sequence[str]:
    """Those of the slots whose document has been read."""
    read = (_documents.c.slot == evidence.any_of(slots)) & (_documents.c.state == "indexed")
    return (await connection.scalars(select(_documents.c.slot).where(read))).all()


async def _take_the_slot(connection: AsyncConnection, collection: str, slot: str) -> None:
    """If this version waited beside an earlier one, it now replaces that."""
    if slot.endswith(_NEXT):
        own = slot.removesuffix(_NEXT)
        await _remove(connection, collection, _documents.c.slot == own)
        moved = update(_documents).where(_documents.c.slot == slot).values(slot=own)
        await connection.execute(moved)


async def _keep_earlier(
    connection: AsyncConnection, collection: str, slot: str, reason: str
) -> None:
    await _remove(connection, collection, _documents.c.slot == slot + _NEXT)
    await connection.execute(
        update(_documents)
        .where(_documents.c.slot == slot)
        .values(newer_unread=one_line(reason, 500))
    )


async def _adopt(
    connection: AsyncConnection, collection: str, name: str, blob: str
) -> dict[str, object]:
    """Reuse another collection's reading of this file, if it has one. Returns columns to set."""
    earlier = await connection.execute(
        select(_documents.c.source, _documents.c.reason)
        .join(tables.sources)
        .where(_documents.c.blob == blob, _documents.c.name == name)
        .where(_documents.c.reader == READER_VERSION)
        .limit(1)
        .with_for_update(read=True, key_share=True, of=tables.sources)
    )
    if (found := earlier.first()) is None:
        return {"state": "pending", "reason": ""}
    await connection.execute(
        insert(_holdings)
        .values(collection=collection, source=found.source)
        .on_conflict_do_nothing()
    )
    return {"state": "indexed", "reason": found.reason, "source": found.source}


async def _remove(connection: AsyncConnection, collection: str, which: ColumnElement[bool]) -> int:
    own = _documents.c.collection == collection
    gone = delete(_documents).where(own, which).returning(_documents.c.source)
    numbers = (await connection.scalars(gone)).all()
    for number in set(numbers) - {None}:
        # A copy of the file, under another path, may still need the source.
        await connection.execute(
            delete(_holdings).where(
                _holdings.c.collection == collection,
                _holdings.c.source == number,
                ~exists().where(own, _documents.c.source == number),
            )
        )
    return len(numbers)


async def _listed(
    db: Database, which: ColumnElement[bool], limit: int | None
) -> list[StoredDocument]:
    async with db.begin() as connection:
        rows = await connection.execute(_DOCUMENTS.where(which).limit(limit))
    return [_document(row) for row in rows]


def _document(row: Row[Any]) -> StoredDocument:
    document = StoredDocument.model_validate(row._asdict())
    if not row.newer_unread:
        return document
    note = NEWER_UNREAD + row.newer_unread
    return document.but(reason=f"{note} {row.reason}".strip(), is_outdated=True)
