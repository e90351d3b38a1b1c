"""A project's library: its documents, their passages and their tables."""

from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from masthead.keywords import fold
from masthead.models.said import Said, said
from masthead.models.tables import DataTable
from masthead.publishing.labels import locator_in
from masthead.reading.documents import MAX_FILE_BYTES
from memory.sources.library import NEWER_UNREAD, StoredDocument
from starter.app import notices
from starter.app.knowledge import library, missing_vectors, tables
from starter.app.knowledge.library import Added, IfExists, LibraryHit
from starter.app.knowledge.tables import QueryResult
from starter.web.api.bodies import TableQuery
from starter.web.api.paging import Offset, Paged, PageSize, SearchText, page_of
from starter.web.api.uploads import uploads_in
from starter.web.context import InSession
from starter.web.reading import QuotedTable, tables_in

router = APIRouter(prefix="/library", tags=["Library"])


class ListedDocument(StoredDocument):
    said: Said  # The reason, for a page to put in its own words.
    lacks_vectors: bool  # Only keywords find it. `embedding_problem` says why.


class Documents(Paged[ListedDocument]):
    embedding_problem: str
    largest_file: int  # In bytes.


class ShownHit(LibraryHit):
    place: str  # The locator, in the language that was asked for.
    tables: list[QuotedTable]  # Those in its text.


class QueryAnswer(QueryResult):
    notes: list[str]  # What was left out of the tables, and how doubtful cells were read.
    said: list[Said]  # The same, for a page to put in its own words.


@router.get("")
async def list_documents(
    session: InSession,
    project: str | None = None,
    name: Annotated[str, Query(max_length=500, description="Words of a file's name.")] = "",
    cursor: Offset = 0,
    limit: PageSize = 100,
) -> Documents:
    held, words = await library.listing(session, project), fold(name).split()
    page = page_of([d for d in held if all(w in fold(d.name) for w in words)], cursor, limit)
    missing = await missing_vectors.find(session, project)
    listed = [
        ListedDocument(
            **dict(document),
            said=said(document.reason.removeprefix(NEWER_UNREAD)),
            lacks_vectors=bool(missing and document.path in missing.paths),
        )
        for document in page.items
    ]
    problem = missing.reason if missing else ""
    return Documents(
        items=listed, next=page.next, embedding_problem=problem, largest_file=MAX_FILE_BYTES
    )


@router.post("")
async def add_documents(
    session: InSession,
    files: list[UploadFile],
    project: str | None = None,
    if_exists: IfExists = "refuse",
) -> Added:
    """Waits until they are read. `if_exists` is for a file whose name another upload has."""
    return await library.add(session, (), await uploads_in(files), project, if_exists)


@router.post("/vectors", status_code=204)
async def embed_documents(session: InSession, project: str | None = None) -> None:
    """Makes the vectors that are missing, as after a wrong key was mended, and waits for them."""
    await library.embed_again(session, project)


@router.delete("", status_code=204)
async def remove_document(session: InSession, document: str, project: str | None = None) -> None:
    """`document` is its `path` in the list."""
    await library.remove(session, await _paths_of(session, document, project), project)


@router.get("/runs")
async def list_runs_using(
    session: InSession, document: str, project: str | None = None
) -> list[str]:
    """The runs that drew on a document. They keep its passages until they are deleted."""
    return await library.runs_using(session, await _paths_of(session, document, project), project)


async def _paths_of(session: InSession, document: str, project: str | None) -> list[str]:
    if any(stored.path == document for stored in await library.listing(session, project)):
        return [document]
    return await library.paths_named(session, document, project)


@router.get("/search")
async def search_library(
    session: InSession,
    text: SearchText,
    project: str | None = None,
    limit: PageSize = 10,
    language: str = "en",
) -> list[ShownHit]:
    hits = await library.search(session, text, project, limit)
    return [
        ShownHit(**dict(hit), place=locator_in(hit.locator, language), tables=tables_in(hit.text))
        for hit in hits
    ]


@router.get("/tables")
async def list_tables(session: InSession, project: str | None = None) -> list[DataTable]:
    return await tables.listing(session, project)


@router.post("/query")
async def query_tables(
    session: InSession, body: TableQuery, project: str | None = None
) -> QueryAnswer:
    """One SELECT, in SQLite's SQL."""
    notes: list[str] = []
    with notices.listening(lambda notice: notes.append(notice.text)):
        found = await tables.query(session, body.sql, project)
    return QueryAnswer(**dict(found), notes=notes, said=list(map(said, notes)))
