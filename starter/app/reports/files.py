"""A stored report's files, as bytes. One that was not published is made now."""

import asyncio
from collections.abc import Sequence

from masthead.errors import MastheadError
from masthead.phrases import Phrase
from masthead.publishing.grids.files import GRID_FORMATS, grid_files
from masthead.settings.briefs import from_command_line
from masthead.settings.options import RunOptions
from memory.grids import loading
from memory.history import reports
from memory.sources import library
from starter.app.errors import NotFound, operation
from starter.app.reports.rendering import Rendering, make, report_json, restyled, template_of
from starter.app.reports.stored import find_report
from starter.app.runs import executions
from starter.app.session import Session


@operation
async def export(
    session: Session, run_id: str, version: int | None = None, look: RunOptions | None = None
) -> Rendering:
    """A report's files: `report.json`, and the formats in `look` or else those of the run."""
    look = look or RunOptions()
    template = template_of(session, look)
    run, stored = await find_report(session, run_id, version)
    db, report = await session.db(), restyled(stored, look)
    files = await reports.published_files(db, run_id, stored.version) if report == stored else {}
    if template:
        files.pop("docx", None)
    formats = run.brief.formats if look.formats is None else look.formats
    ready: dict[str, bytes] = {name: files[name] for name in formats if name in files}
    missing = [name for name in formats if name not in ready]
    if missing and not template and run.brief.template:
        template = await library.get_blob(db, run.brief.template)
    made = await make(report, missing, template)
    return made.but(files=ready | made.files | {"json": report_json(report)})


@operation
async def files_of_its_grid(
    session: Session, run_id: str, version: int, formats: Sequence[str] = GRID_FORMATS
) -> dict[str, bytes]:
    """Those of the grid that a report ordered. Only the latest version's grid is kept."""
    run = await executions.find(session, run_id)
    is_wanted = formats and run.version == version and run.outline and run.outline.grid_columns
    grid = await loading.load(await session.db(), run_id) if is_wanted else None
    return await asyncio.to_thread(grid_files, grid, formats) if grid else {}


@operation
async def report_file(
    session: Session, run_id: str, format: str, version: int | None = None
) -> bytes:
    look = from_command_line(formats=[format])
    rendering = await export(session, run_id, version, look)
    if rendering.gaps:
        raise MastheadError(Phrase("file_not_made", rendering.gaps[0], detail=rendering.gaps[0]))
    if len(look.formats or ()) > 1 or not format.strip():
        raise NotFound(Phrase("no_format", "Name one format."))
    return rendering.files[look.formats[0] if look.formats else "json"]
