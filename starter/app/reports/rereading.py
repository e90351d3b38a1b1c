"""Reads a run's documents again from where they came, before a refresh."""

import asyncio
import os
from pathlib import Path

from masthead.text import count
from memory import collections, erasure
from memory.history import runs
from memory.sources import library
from starter.app import documents, notices
from starter.app.session import Session


async def read_again(session: Session, run_id: str) -> None:
    """If a path no longer exists, its stored copy is kept: it may be on another machine."""
    db, collection = await session.db(), collections.docs(run_id)
    given = await runs.document_paths(db, run_id)
    names = {Path(d.path): d.name for d in await library.documents(db, collection)}
    # With no paths on record, each file stands for itself. An upload has no path at all.
    paths = list(filter(Path.is_absolute, map(Path, given or names)))
    there = await asyncio.to_thread(list, filter(os.path.exists, paths))
    for path in sorted(set(paths).difference(there)):
        notices.warn(
            f"{path.resolve()} is no longer there, so the copy that was read before is used."
        )
    found = await asyncio.to_thread(documents.find, session, there)
    found.files = {path: names.get(path, name) for path, name in found.files.items()}
    stored = await documents.store(db, collection, found)
    await library.read_outdated_again(db, collection)  # Uploads, and files that are gone.
    documents.warn_of(found.skipped)
    await erasure.erase_loose_documents(db)
    if there:
        notices.tell(
            f"{count(stored.new, 'document')} new or changed, {stored.unchanged:,} unchanged."
        )
