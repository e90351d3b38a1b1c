"""The tools that edit a report. Their docstrings and descriptions are what an assistant reads."""

from typing import Annotated

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.edits import Alteration
from starter.app.reports import edit_checks, edit_views, editing
from starter.app.reports.edit_views import EditableLine, EditableText, OfferedPassage
from starter.app.reports.editing import EditOutcome
from starter.app.session import Session

_WAIT_SECONDS = 40  # Most clients time out after a minute.

RunId = Annotated[str, Field(description="From start_research or list_research.")]
Version = Annotated[int | None, Field(ge=1, le=10**9)]


class Edited(Frozen):
    outcome: EditOutcome
    edited: tuple[EditableLine, ...]  # With their verdicts.
    passages: tuple[OfferedPassage, ...]  # Those that they cite, or that they could.
    message: str  # Why some have no verdict yet.


class EditTools:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def get_lines(self, run_id: RunId) -> EditableText:
        """A report's sentences, rows and headings, with the ids that edit_report takes."""
        return await edit_views.editable(self._session, run_id)

    async def edit_report(
        self,
        run_id: RunId,
        changes: Annotated[list[Alteration], Field(min_length=1)],
        version: Annotated[Version, Field(description="The one that get_lines gave.")] = None,
    ) -> Edited:
        """Change, add, cut or move lines as the user asks, and have them checked.

        It makes one version. Words that fail the check are kept, and marked as unsupported.
        """
        return await self._told(run_id, await editing.edit(self._session, run_id, changes, version))

    async def edit_report_from_markdown(
        self,
        run_id: RunId,
        markdown: Annotated[str, Field(description="The whole of the user's edited report.md.")],
    ) -> Edited:
        """Take in the edits that the user made in the report's Markdown file."""
        return await self._told(run_id, await editing.take_file(self._session, run_id, markdown))

    async def undo_edit(self, run_id: RunId, version: Version = None) -> Edited:
        """Take back the edit that made this version, or else the last edit."""
        return await self._told(run_id, await editing.undo(self._session, run_id, version))

    async def _told(self, run_id: str, outcome: EditOutcome) -> Edited:
        message = await edit_checks.check(
            self._session, run_id, outcome.version, outcome.unchecked, wait_seconds=_WAIT_SECONDS
        )
        text = await edit_views.editable(self._session, run_id)
        lines = tuple(line for line in text.lines if line.id in outcome.lines)
        named = {p for line in lines for v in line.verdicts for p in (*v.cited, *v.offered)}
        passages = tuple(each for each in text.passages.values() if each.id in named)
        return Edited(outcome=outcome, edited=lines, passages=passages, message=message)
