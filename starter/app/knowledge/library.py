"""A project's documents."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.jobs import INDEX_WORKFLOW, Indexed, IndexJob
from masthead.models.report import Skipped
from masthead.providers.models.model_endpoints import name_of
from masthead.settings.briefs import checked_text
from masthead.text import count, one_line
from memory import collections, erasure
from memory.sources import library
from memory.sources.library import StoredDocument
from starter.app import documents, notices
from starter.app.documents import FoundFiles, Stored, Upload
from starter.app.errors import NotFound, operation
from starter.app.knowledge.vectors import vector_of
from starter.app.session import Session

if TYPE_CHECKING:  # Only adding needs Temporal.
    from starter.app.workforce import Workforce

_PROGRESS_SECONDS = 2


class Added(Frozen):
    indexed: int
    passages: int
    new: int
    unchanged: int
    dropped: int  # They had left a folder that was added again.
    skipped: tuple[Skipped, ...]
    needs_attention: bool  # They have no vectors, until the user mends what a warning names.


class LibraryHit(Frozen):
    source: str
    locator: str
    text: str


@dataclass(frozen=True)
class Shelved:
    """Documents that are stored, and wait to be indexed."""

    job: IndexJob
    job_id: str
    found: FoundFiles
    counts: Stored
    workforce: "Workforce"


async def add(
    session: Session,
    paths: Sequence[Path] = (),
    uploads: Sequence[Upload] = (),
    project: str | None = None,
) -> Added:
    return await index(session, await shelve(session, paths, uploads, project))


@operation
async def shelve(
    session: Session,
    paths: Sequence[Path] = (),
    uploads: Sequence[Upload] = (),
    project: str | None = None,
) -> Shelved:
    """The quick half of `add`."""
    from starter.app.workforce import Workforce

    collection = collections.library(session.project(project))
    embedding = session.settings.team(web=False).embedding
    found = await asyncio.to_thread(documents.find, session, paths, uploads)
    if not (found.paths() or await _holds_any_from(session, collection, found.folders)):
        documents.warn_of(found.skipped)
        given = ", ".join([*map(str, paths), *(upload.name for upload in uploads)])
        raise InputError(f"No document to read was found in {one_line(given) or 'the request'}.")
    named = (*(str(session.path(path).resolve()) for path in paths), *found.uploads)
    job = IndexJob(collection=collection, embedding=embedding, paths=named)
    job_id = f"library:{secrets.token_hex(4)}"
    workforce = Workforce(session, job_id, None)
    await workforce.engage()
    counts = await documents.store(await session.db(), collection, found)
    notices.tell(f"{count(counts.new, 'document')} new or changed, {counts.unchanged:,} unchanged.")
    return Shelved(job, job_id, found, counts, workforce)


@operation
async def index(session: Session, shelved: Shelved) -> Added:
    """The slow half of `add`. The work goes on if its caller stops waiting."""
    collection, given = shelved.job.collection, shelved.found.paths()
    progress = asyncio.create_task(_tell_progress(session, collection, shelved.counts.new))
    try:
        indexed = await shelved.workforce.execute(
            INDEX_WORKFLOW, shelved.job, shelved.job_id, Indexed
        )
    finally:
        progress.cancel()
    # Only now, since an edited file takes over the vectors of its unchanged passages.
    await erasure.erase_loose_documents(await session.db())

    held = [d for d in await library.documents(await session.db(), collection) if d.path in given]
    read = [document for document in held if document.state == "indexed"]
    unread = [Skipped(name=d.name, reason=d.reason) for d in held if d.state == "skipped"]
    skipped = list(dict.fromkeys([*shelved.found.skipped, *unread]))
    documents.warn_of(skipped)
    for note in filter(None, [*(d.reason and f"{d.name}: {d.reason}" for d in read), indexed.note]):
        notices.warn(note)
    return Added(
        indexed=len(read),
        passages=sum(document.passages for document in read),
        skipped=tuple(skipped),
        needs_attention=indexed.needs_attention,
        **shelved.counts._asdict(),
    )


@operation
async def search(
    session: Session, text: str, project: str | None = None, limit: int = 10
) -> list[LibraryHit]:
    """Best first."""
    from masthead.ranking import reranking
    from memory.search import retrieval

    text, name = checked_text(text, "text"), session.project(project)
    db = await session.db()
    model, vector = await vector_of(session, text)
    scope = retrieval.Scope(collections=(collections.library(name),))
    wanted = max(limit, reranking.DEPTH)
    found = await retrieval.search(
        db, retrieval.Query(text, vector), scope, model=model, limit=wanted
    )
    if found and (reranker := session.settings.team(web=False).reranker):
        found = await asyncio.to_thread(reranking.reranked, name_of(reranker), text, found)
    return [
        LibraryHit(
            source=each.source.file or each.source.title,
            locator=each.passage.locator,
            text=each.passage.text,
        )
        for each in found[:limit]
    ]


@operation
async def listing(session: Session, project: str | None = None) -> list[StoredDocument]:
    collection = collections.library(session.project(project))
    return await library.documents(await session.db(), collection)


@operation
async def remove(session: Session, path_or_name: str, project: str | None = None) -> int:
    """Take out a file, a folder's files or those with a name, and count them."""
    collection, db = collections.library(session.project(project)), await session.db()
    # A file's name may begin with a tilde, too.
    is_path = path_or_name.strip() and not (path_or_name[0] == "~" and "/" not in path_or_name)
    whole = str(session.path(path_or_name).resolve()) if is_path else ""
    for wanted in (whole, path_or_name):
        if removed := await library.remove(db, collection, wanted):
            await erasure.erase_loose_documents(db)
            return removed
    raise NotFound(f"The library has no '{one_line(path_or_name)}'. See: masthead library list")


async def _holds_any_from(session: Session, collection: str, folders: list[Path]) -> bool:
    held = await library.documents(await session.db(), collection) if folders else []
    return any(Path(each.path).is_relative_to(folder) for each in held for folder in folders)


async def _tell_progress(session: Session, collection: str, new: int) -> None:
    from starter.app.connection import patiently

    async def backlog() -> tuple[int, list[str]]:
        return await library.backlog(await session.db(), collection)

    said = ""
    while True:
        waiting, under_way = await patiently(backlog)
        new = max(new, waiting)
        line = " ".join([f"Read {new - waiting:,} of {count(new, 'document')}.", *under_way])
        if new and line != said:
            notices.tell(line if waiting else f"{line} Embedding their passages.")
        said = line
        await asyncio.sleep(_PROGRESS_SECONDS)
