"""`export` and `render`."""

import re
from pathlib import Path
from typing import Literal

from masthead.errors import InputError
from masthead.folders import expanded
from masthead.publishing.grids.files import GRID_FORMATS
from masthead.settings.options import RunOptions
from masthead.text import count
from starter.app.reports import rendering
from starter.app.reports.rendering import USUAL_FORMATS, Rendering
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import (
    Delivery,
    check_folder,
    overwritten,
    refuse_to_overwrite,
    save_report,
)
from starter.cli.exits import Exit

Packing = Literal["cited", "whole"] | None
_ZIP = re.compile(r"\.?\bzip\b", re.IGNORECASE)
_CSV = re.compile(r"\.?\bcsv\b", re.IGNORECASE)


def zip_among(formats: list[str] | None, originals: bool) -> tuple[list[str] | None, Packing]:
    """The other formats, and how much of private files the zip is to hold, if one is asked for."""
    if not any(map(_ZIP.search, formats or ())):
        if originals:
            raise InputError("--originals goes with --format zip.")
        return formats, None
    # report.json is always written, so naming it asks for nothing more.
    return [_ZIP.sub("json", each) for each in formats or ()], "whole" if originals else "cited"


def csv_among(formats: list[str] | None) -> tuple[list[str] | None, bool]:
    """The other formats, and whether CSV is asked for, which only a grid has."""
    if not any(map(_CSV.search, formats or ())):
        return formats, False
    return [_CSV.sub("json", each) for each in formats or ()], True


async def export(
    session: Session,
    run_id: str,
    version: int | None,
    look: RunOptions,
    delivery: Delivery,
    packing: Packing = None,
    as_csv: bool = False,
) -> int:
    from starter.app.reports import files, stored
    from starter.app.reports.earlier_files import earlier_files
    from starter.app.reports.packing import grid_zip, report_zip
    from starter.app.runs.inspection import get_run
    from starter.cli.views import grids

    delivery.check(run_id)
    if (await get_run(session, run_id)).brief.grid:
        formats = None if look.formats is None else [*look.formats, *["csv"] * as_csv]
        packed = await grid_zip(session, run_id, whole=packing == "whole") if packing else None
        return await grids.export(session, run_id, formats, delivery, packed)
    folder, report = delivery.folder(run_id), await stored.get_report(session, run_id, version)
    wanted = GRID_FORMATS if look.formats is None else ["csv"] * as_csv
    grid = await files.files_of_its_grid(session, run_id, report.version, wanted)
    if as_csv and not grid:
        raise InputError("Only a grid has the format csv. For a report's claims, choose xlsx.")
    made = await files.export(session, run_id, report.version, look)
    if packing:
        packed = await report_zip(session, run_id, report.version, look, whole=packing == "whole")
        made = made.but(files={"zip": packed} | made.files)
    refuse_to_overwrite(folder, made.files, [look.template])
    earlier = await earlier_files(session, folder)
    paths = save_report(
        folder, made.files, report, earlier=earlier, spared=[look.template], of_its_grid=grid
    )
    return _tell(made, paths, delivery)


async def render(session: Session, file: Path, look: RunOptions, delivery: Delivery) -> int:
    file = expanded(file)
    usual = file.parent if file.stem == "report" else Path("outputs", file.stem)
    folder = expanded(delivery.out or usual)
    check_folder(folder)
    report = rendering.restyled(rendering.load(session, file), look)
    formats = USUAL_FORMATS if look.formats is None else look.formats

    # Beside the original, report.md may hold the user's edits, and report.json their evidence.
    beside = folder.resolve() == file.parent.resolve()
    spared = overwritten(folder, formats, [file, look.template])
    if beside and not look.formats and (folder / "report.md").exists():
        spared.append("md")
    if set(formats) <= set(spared):
        refuse_to_overwrite(folder, formats, [file, look.template])
    formats = tuple(name for name in formats if name not in spared)
    if edited := sum(claim.status == "unchecked" for claim in report.claims):
        terminal.say(f"Marked as unchecked: {count(edited, 'edited sentence')}.")
    made = await rendering.render(session, report, look.but(formats=formats))
    if report.claims and not (beside or overwritten(folder, ["json"], [file])):
        made = made.but(files={"json": rendering.report_json(report)} | made.files)
    given = [file, file.resolve().with_name("report.json"), look.template]
    paths = save_report(folder, made.files, report, spared=given, keep_others=beside)
    return _tell(made, paths, delivery)


def _tell(made: Rendering, paths: list[Path], delivery: Delivery) -> int:
    for gap in made.gaps:
        terminal.warn(gap)
    for path in paths:
        delivery.tell(str(path))
    if delivery.as_json:
        terminal.show_json({"files": [str(path.absolute()) for path in paths], "gaps": made.gaps})
    return Exit.OK if not made.gaps else Exit.GAPS if paths else Exit.FAILED
