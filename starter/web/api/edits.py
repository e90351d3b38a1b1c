"""Editing a report. Each request that changes something makes one version."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from masthead.models.edits import Alteration
from masthead.models.said import Said, said
from starter.app.reports import edit_checks, edit_views, editing
from starter.app.reports.edit_views import EditableText, OfferedPassage
from starter.app.reports.editing import EditOutcome
from starter.app.session import Session
from starter.web.api.bodies import RequestBody
from starter.web.api.reports import VersionNumber
from starter.web.context import InSession

router = APIRouter(prefix="/runs/{run_id}/edits", tags=["Edits"])

LONGEST_WAIT = 120
Version = Annotated[int | None, Field(ge=1, lt=2**31)]


class Waiting(RequestBody):
    wait: float = Field(30, ge=0, le=LONGEST_WAIT, description="Seconds to wait for the verdicts.")


class Changes(Waiting):
    changes: list[Alteration] = Field(min_length=1)
    version: Version = Field(None, description="The one that you saw. Later edits are kept.")


class EditedFile(Waiting):
    markdown: str = Field(description="The whole of an edited report.md.")


class ToCheck(Waiting):
    version: Version = None
    claims: list[str] | None = Field(None, description="Default: all that have no verdict.")


class Undoing(RequestBody):
    version: Version = Field(None, description="The one that the edit made. Default: the last.")


class Checked(EditableText):
    unfinished: Said | None  # Why some edits have no verdict yet.


class Edited(EditOutcome):
    text: Checked


@router.get("")
async def read_lines(
    session: InSession, run_id: str, version: VersionNumber = None
) -> EditableText:
    """Every sentence, row and heading with its id, and the verdicts on those that were edited."""
    return await edit_views.editable(session, run_id, version)


@router.post("")
async def edit_report(session: InSession, run_id: str, body: Changes) -> Edited:
    """The words are stored before they are checked. A conflict keeps both texts."""
    outcome = await editing.edit(session, run_id, body.changes, body.version)
    return await _edited(session, run_id, outcome, body.wait)


@router.post("/file")
async def hand_back_file(session: InSession, run_id: str, body: EditedFile) -> Edited:
    outcome = await editing.take_file(session, run_id, body.markdown)
    return await _edited(session, run_id, outcome, body.wait)


@router.post("/undo")
async def undo_edit(session: InSession, run_id: str, body: Undoing | None = None) -> Edited:
    outcome = await editing.undo(session, run_id, body.version if body else None)
    return await _edited(session, run_id, outcome, 0)


@router.post("/check")
async def check_edits(session: InSession, run_id: str, body: ToCheck | None = None) -> Checked:
    """Check the edits that have no verdict, or wait for the checks that are under way."""
    body = body or ToCheck.model_validate({})
    why = await edit_checks.check(
        session, run_id, body.version, body.claims, wait_seconds=body.wait
    )
    return await _checked(session, run_id, why)


@router.get("/passages")
async def find_passages(
    session: InSession, run_id: str, q: Annotated[str, Query(min_length=1, max_length=2000)]
) -> list[OfferedPassage]:
    """Passages of the run's evidence that an edit could cite."""
    return await edit_views.search(session, run_id, q)


async def _edited(session: Session, run_id: str, outcome: EditOutcome, wait: float) -> Edited:
    unfinished = await edit_checks.check(
        session, run_id, outcome.version, outcome.unchecked, wait_seconds=wait
    )
    return Edited(**dict(outcome), text=await _checked(session, run_id, unfinished))


async def _checked(session: Session, run_id: str, unfinished: str) -> Checked:
    text = await edit_views.editable(session, run_id)
    return Checked(**dict(text), unfinished=said(unfinished) if unfinished else None)
