"""The library, the memory, and the audit of anyone's report."""

from fastapi import APIRouter, UploadFile

from masthead.checking.audit import Finding
from masthead.models.base import Frozen
from masthead.models.tables import DataTable
from memory.recollection.memories import Memory
from memory.sources.library import StoredDocument
from starter.app import notices
from starter.app.knowledge import library, memories, tables
from starter.app.knowledge.library import Added, IfExists, LibraryHit
from starter.app.knowledge.tables import QueryResult
from starter.app.reports import checking
from starter.web.api.bodies import NewPreference, ReportToAudit, TableQuery
from starter.web.api.paging import Offset, Paged, PageSize, SearchText, page_of
from starter.web.api.statuses import warnings_heard
from starter.web.api.uploads import uploads_in
from starter.web.context import InSession

router = APIRouter()


class QueryAnswer(QueryResult):
    notes: list[str]  # What was left out of the tables, and how doubtful cells were read.


class AuditAnswer(Frozen):
    claims: list[Finding]
    note: str  # Why some claims were checked by code alone, if any were.


@router.get("/library", tags=["Library"])
async def list_documents(
    session: InSession, project: str | None = None, cursor: Offset = 0, limit: PageSize = 100
) -> Paged[StoredDocument]:
    return page_of(await library.listing(session, project), cursor, limit)


@router.post("/library", tags=["Library"])
async def add_documents(
    session: InSession,
    files: list[UploadFile],
    project: str | None = None,
    if_exists: IfExists = "refuse",
) -> Added:
    """Waits until they are read. `if_exists` is for a file whose name another upload has."""
    return await library.add(session, (), await uploads_in(files), project, if_exists)


@router.delete("/library", status_code=204, tags=["Library"])
async def remove_document(session: InSession, document: str, project: str | None = None) -> None:
    """`document` is its `path` in the list."""
    await library.remove(session, await _paths_of(session, document, project), project)


@router.get("/library/runs", tags=["Library"])
async def list_runs_using(
    session: InSession, document: str, project: str | None = None
) -> list[str]:
    """The runs that drew on a document. They keep its passages until they are deleted."""
    return await library.runs_using(session, await _paths_of(session, document, project), project)


async def _paths_of(session: InSession, document: str, project: str | None) -> list[str]:
    if any(stored.path == document for stored in await library.listing(session, project)):
        return [document]
    return await library.paths_named(session, document, project)


@router.get("/library/search", tags=["Library"])
async def search_library(
    session: InSession, text: SearchText, project: str | None = None, limit: PageSize = 10
) -> list[LibraryHit]:
    return await library.search(session, text, project, limit)


@router.get("/library/tables", tags=["Library"])
async def list_tables(session: InSession, project: str | None = None) -> list[DataTable]:
    return await tables.listing(session, project)


@router.post("/library/query", tags=["Library"])
async def query_tables(
    session: InSession, body: TableQuery, project: str | None = None
) -> QueryAnswer:
    """One SELECT, in SQLite's SQL."""
    notes: list[str] = []
    with notices.listening(lambda notice: notes.append(notice.text)):
        found = await tables.query(session, body.sql, project)
    return QueryAnswer(**dict(found), notes=notes)


@router.get("/memory", tags=["Memory"])
async def list_memories(
    session: InSession,
    project: str | None = None,
    text: SearchText = "",
    cursor: Offset = 0,
    limit: PageSize = 50,
) -> Paged[Memory]:
    """Newest first or, with `text`, the best matches first."""
    if text.strip():
        found = await memories.search(session, text, project, cursor + limit + 1)
    else:
        found = (await memories.listing(session, project))[::-1]
    return page_of(found, cursor, limit)


@router.post("/memory", status_code=201, tags=["Memory"])
async def add_preference(session: InSession, body: NewPreference) -> Memory:
    return await memories.add(session, body.text, body.project)


@router.delete("/memory/{memory_id}", status_code=204, tags=["Memory"])
async def forget_memory(session: InSession, memory_id: str) -> None:
    await memories.forget(session, memory_id)


@router.post(
    "/check",
    tags=["Audit"],
    response_model_exclude={"claims": {"__all__": {"excerpts", "addresses", "final"}}},
)
async def audit_report(session: InSession, body: ReportToAudit) -> AuditAnswer:
    """Holds each sentence against the pages that it links, and waits for the result."""
    with warnings_heard() as warnings:
        audit = await checking.check(session, body.markdown, by_model=body.by_model)
    return AuditAnswer(claims=list(audit.findings), note=" ".join(warnings))
