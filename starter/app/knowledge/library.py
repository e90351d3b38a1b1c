"""Adds, searches, lists and removes the documents of a project's library."""

import asyncio
import hashlib
import secrets
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from masthead.errors import InputError, MastheadError
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt
from masthead.models.jobs import INDEX_WORKFLOW, Indexed, IndexJob
from masthead.models.report import Skipped
from masthead.phrases import Phrase
from masthead.providers.models.model_endpoints import name_of
from masthead.reasons import recognised
from masthead.settings.briefs import checked_text
from masthead.text import count, one_line
from memory import collections, erasure
from memory.sources import document_uses, library
from memory.sources.library import StoredDocument
from starter.app import documents, notices
from starter.app.documents import FoundFiles, Stored, Upload
from starter.app.errors import Conflict, NotFound, operation
from starter.app.knowledge import missing_vectors
from starter.app.knowledge.vectors import vector_of
from starter.app.session import Session

if TYPE_CHECKING:  # Only adding needs Temporal.
    from starter.app.workforce import Workforce

# What to do with an upload that has the name of an earlier one, but other content.
IfExists = Literal["refuse", "replace", "keep_both"]
UPLOADED = "uploaded:"

_PROGRESS_SECONDS = 2
_MOST_NAMED = 10


class Added(Frozen):
    indexed: int
    passages: int
    new: int
    unchanged: int
    dropped: int  # Files that had been deleted from a folder that was added again.
    skipped: tuple[Skipped, ...]
    needs_attention: bool  # No vectors could be made. A warning says what to mend.


class LibraryHit(Frozen):
    source: str
    locator: str
    text: str
    words: tuple[tuple[int, int], ...]  # Where those of the search stand, in code points.
    by_meaning: bool  # It has none of those words, and was found by its vector.


@dataclass(frozen=True)
class StoredBatch:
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
    if_exists: IfExists = "refuse",
) -> Added:
    return await index(session, await store(session, paths, uploads, project, if_exists))


@operation
async def store(
    session: Session,
    paths: Sequence[Path] = (),
    uploads: Sequence[Upload] = (),
    project: str | None = None,
    if_exists: IfExists = "refuse",
) -> StoredBatch:
    """The first, quick step of `add`: copy the files into Postgres."""
    from starter.app.workforce import Workforce

    collection = collections.library(session.project(project))
    embedding = session.settings.team(web=False).embedding
    found = await asyncio.to_thread(documents.find, session, paths, uploads)
    if not (found.paths() or await _holds_any_from(session, collection, found.folders)):
        raise InputError(_why_nothing_is_read(found, paths))
    await _settle_names(session, collection, found, if_exists)
    named = (*(str(session.path(path).resolve()) for path in paths), *found.uploads)
    job = IndexJob(collection=collection, embedding=embedding, paths=named)
    job_id = _new_job_id()
    workforce = Workforce(session, job_id, None)
    await workforce.engage()
    counts = await documents.store(await session.db(), collection, found)
    notices.tell(f"{count(counts.new, 'document')} new or changed, {counts.unchanged:,} unchanged.")
    return StoredBatch(job, job_id, found, counts, workforce)


@operation
async def index(session: Session, batch: StoredBatch) -> Added:
    """The second step of `add`: a worker reads and embeds them, even if nobody waits for it."""
    collection, given = batch.job.collection, batch.found.paths()
    progress = asyncio.create_task(_tell_progress(session, collection, batch.counts.new))
    try:
        indexed = await batch.workforce.execute(INDEX_WORKFLOW, batch.job, batch.job_id, Indexed)
    finally:
        progress.cancel()
    # Erase old versions only now, since an edited file reuses the vectors of unchanged passages.
    await erasure.erase_loose_documents(await session.db())
    await missing_vectors.record(session, collection, indexed.note)

    held = [d for d in await library.documents(await session.db(), collection) if d.path in given]
    read = [d for d in held if d.state == "indexed" and not d.is_outdated]
    failed = [d for d in held if d.state == "skipped" or d.is_outdated]
    unread = [Skipped(name=d.name, reason=d.reason) for d in failed]
    skipped = list(dict.fromkeys([*batch.found.skipped, *unread]))
    documents.warn_of(skipped)
    for note in filter(None, [*(d.reason and f"{d.name}: {d.reason}" for d in read), indexed.note]):
        notices.warn(note)
    return Added(
        indexed=len(read),
        passages=sum(document.passages for document in read),
        skipped=tuple(skipped),
        needs_attention=indexed.cause is not None,
        **batch.counts._asdict(),
    )


@operation
async def embed_again(session: Session, project: str | None = None) -> None:
    """Make the vectors that a library lacks."""
    from starter.app.workforce import Workforce

    collection = collections.library(session.project(project))
    job = IndexJob(collection=collection, embedding=session.settings.team(web=False).embedding)
    job_id = _new_job_id()
    workforce = Workforce(session, job_id, None)
    await workforce.engage()
    indexed = await workforce.execute(INDEX_WORKFLOW, job, job_id, Indexed)
    await missing_vectors.record(session, collection, indexed.note)
    if indexed.note:
        raise MastheadError(Phrase("no_vectors", indexed.note, detail=indexed.note))


@operation
async def search(
    session: Session, text: str, project: str | None = None, limit: int = 10
) -> list[LibraryHit]:
    """The passages that match, best first. Those that only mean something like it come last."""
    from masthead.ranking import reranking
    from masthead.ranking.relevance import is_relevant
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
    # Some passage is always the nearest, however far it is.
    hits = ((_hit(text, each), each) for each in found)
    kept = [hit for hit, each in hits if not hit.by_meaning or is_relevant([text], each)]
    return sorted(kept[:limit], key=lambda hit: hit.by_meaning)


def _hit(query: str, excerpt: Excerpt) -> LibraryHit:
    from masthead.ranking.marking import found_words

    source, passage = excerpt.source, excerpt.passage
    words = found_words(query, passage.text)
    return LibraryHit(
        source=source.file or source.title,
        locator=passage.locator,
        text=passage.text,
        words=words,
        by_meaning=not (words or found_words(query, f"{source.title}\n{passage.locator}")),
    )


@operation
async def listing(session: Session, project: str | None = None) -> list[StoredDocument]:
    collection = collections.library(session.project(project))
    return await library.documents(await session.db(), collection)


@operation
async def paths_named(session: Session, given: str, project: str | None = None) -> list[str]:
    """The stored paths of what the user typed: a file's path or name, or a folder."""
    held = await listing(session, project)
    if given.startswith(UPLOADED):
        found = [d for d in held if d.is_upload and label_of(d) == given]
    else:
        # A file's name may begin with a tilde, too.
        is_path = given.strip() and not (given[0] == "~" and "/" not in given)
        whole = str(session.path(given).resolve()) if is_path else None
        if whole and (inside := [d.path for d in held if Path(whole) in Path(d.path).parents]):
            return list(dict.fromkeys(inside))
        by_path = [d for d in held if d.path in (whole, given)]
        found = by_path or [d for d in held if d.name == given]
    choices = {document.path: label_of(document) for document in found}
    if len(choices) > 1:
        listed = ", ".join(map(shlex.quote, choices.values()))
        problem = f"Several documents are called {given}. Name one of: {listed}"
        raise InputError(Phrase("several_documents", problem, name=given))
    if not choices:
        problem = f"The library has no '{one_line(given)}'. See: masthead library list"
        raise NotFound(Phrase("no_library_document", problem, name=one_line(given)))
    return list(choices)


def label_of(document: StoredDocument) -> str:
    """How the command line tells a document from others of the same name."""
    return UPLOADED + document.path if document.is_upload else document.path


@operation
async def runs_using(
    session: Session, paths: Sequence[str], project: str | None = None
) -> list[str]:
    """The runs that keep passages of these documents until they are themselves deleted."""
    return await document_uses.runs_using(await session.db(), session.project(project), paths)


@operation
async def remove(session: Session, paths: Sequence[str], project: str | None = None) -> None:
    """Remove the documents with these stored paths, and what was remembered from them."""
    db = await session.db()
    await library.remove(db, collections.library(session.project(project)), paths)
    await erasure.erase_loose_documents(db)


def _new_job_id() -> str:
    return f"library:{secrets.token_hex(4)}"


def _why_nothing_is_read(found: FoundFiles, paths: Sequence[Path]) -> Phrase:
    if not found.skipped:
        given = one_line(", ".join(map(str, paths))) or "the request"
        return Phrase("no_files_given", f"No document to read was found in {given}.")
    reasons = [
        Phrase(
            "file_refused",
            f"{file.name}: {file.reason}",
            name=file.name,
            why=recognised(file.reason),
        )
        for file in found.skipped[:_MOST_NAMED]
    ]
    more = len(found.skipped) - len(reasons)
    lines = ["Nothing was added.", *reasons, *[f"And {more:,} more."] * bool(more)]
    return Phrase("nothing_added", "\n".join(lines), reasons=reasons)


async def _settle_names(
    session: Session, collection: str, found: FoundFiles, if_exists: IfExists
) -> None:
    """Deal with each upload that has the name of an earlier upload, but other content."""
    if if_exists == "replace" or not found.uploads:
        return
    stored = await library.fingerprints(await session.db(), collection)

    def is_taken(name: str, data: bytes) -> bool:
        return name in stored and stored[name] != hashlib.sha256(data).hexdigest()

    taken = [name for name, data in found.uploads.items() if is_taken(name, data)]
    if taken and if_exists == "refuse":
        problem = (
            f"The library already has another {one_line(', '.join(taken), 600)}. Nothing was "
            "added. Send it again with if_exists=replace or if_exists=keep_both."
        )
        raise Conflict(Phrase("names_taken", problem, names=taken[:_MOST_NAMED]))
    for name in taken:
        data, numbered = found.uploads.pop(name), documents.numbered(name)
        free = next(n for n in numbered if n not in found.uploads and not is_taken(n, data))
        found.uploads[free] = data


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
