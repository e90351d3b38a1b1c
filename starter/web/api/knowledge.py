"""The memory, and the audit of anyone's report."""

from fastapi import APIRouter, UploadFile

from masthead.models.base import Frozen
from masthead.models.said import Said, said
from memory.recollection.memories import Memory
from starter.app.knowledge import memories
from starter.app.reports import checking
from starter.web.api.bodies import NewPreference, ReportToAudit
from starter.web.api.paging import Offset, Paged, PageSize, SearchText, page_of
from starter.web.api.statuses import warnings_heard
from starter.web.context import InSession

router = APIRouter()


class AuditedClaim(Frozen):
    text: str
    status: str
    passage: str  # The closest one, also when it does not support the sentence.
    quote: str  # The words of that passage which bear on it.
    url: str
    reason: str
    said: Said  # The reason, for a page to put in its own words.


class AuditAnswer(Frozen):
    claims: list[AuditedClaim]
    note: str  # Why some claims were checked by code alone, if any were.
    said: list[Said]  # The same, for a page to put in its own words.


class ReportText(Frozen):
    markdown: str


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


@router.post("/check", tags=["Audit"])
async def audit_report(session: InSession, body: ReportToAudit) -> AuditAnswer:
    """Holds each sentence against the pages that it links, and waits for the result."""
    with warnings_heard() as warnings:
        audit = await checking.check(session, body.markdown, by_model=body.by_model)
    claims = [AuditedClaim(**dict(each), said=said(each.reason)) for each in audit.findings]
    return AuditAnswer(claims=claims, note=" ".join(warnings), said=list(map(said, warnings)))


@router.post("/check/text", tags=["Audit"])
async def convert_report(file: UploadFile) -> ReportText:
    """A Word file, HTML or text as the Markdown that `/check` takes, with its links."""
    return ReportText(markdown=await checking.text_of(file.filename or "", await file.read()))
