"""Tools that lead from a report to its sources. Their docstrings are what an assistant reads."""

import asyncio
from typing import Annotated

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.evidence import Source
from masthead.publishing.output_folder import Origin, OutputFolder
from starter.app import notices
from starter.app.reports import originals, packing, stored
from starter.app.runs.inspection import get_run
from starter.app.session import Session


class SourceText(Frozen):
    source: Source
    before: list[str]
    passage: str
    after: list[str]


class Exported(Frozen):
    file: str  # On the machine that Masthead runs on.


class OriginalTools:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def read_source(
        self,
        run_id: str,
        passage_id: Annotated[str, Field(description="From get_evidence.")],
        context: Annotated[int, Field(ge=0, le=50, description="Passages on each side.")] = 3,
    ) -> SourceText:
        """A cited passage in its source, with the text before and after it."""
        found = await originals.original_of(self._session, run_id, passage_id)
        before = min(context, found.position)
        passages = await originals.text_of(
            self._session, run_id, found.source.id, found.position - before, before + 1 + context
        )
        texts = [passage.text for passage in passages]
        return SourceText(
            source=found.source,
            before=texts[:before],
            passage=found.passage.text,
            after=texts[before + 1 :],
        )

    async def export_zip(
        self,
        run_id: str,
        originals: Annotated[bool, Field(description="Pack private files whole.")] = False,
    ) -> Exported:
        """Save a report or a grid with its cited pages, for a colleague to check offline."""
        session, run = self._session, await get_run(self._session, run_id)
        if run.brief.grid:
            kind, version = "grid", None
            data = await packing.grid_zip(session, run_id, whole=originals)
        else:
            kind, version = "report", (await stored.get_report(session, run_id)).version
            data = await packing.report_zip(session, run_id, version, whole=originals)
        folder = OutputFolder(session.path("outputs") / run_id, notices.warn)
        origin = Origin(run_id=run_id, version=version)
        (path,) = await asyncio.to_thread(folder.write, {f"{kind}.zip": data}, origin)
        return Exported(file=str(path))
