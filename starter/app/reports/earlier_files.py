"""Recognises the files in a folder that has no record of them, as 0.2.0 and earlier left none."""

import json
from pathlib import Path
from typing import get_args

from masthead.models.report import Format
from masthead.models.report_json import ReportJson
from masthead.publishing.output_folder import Origin, Written, checksum, record_in
from memory.history import reports
from starter.app.errors import operation
from starter.app.session import Session

# An upgrade takes the text of memories out of stored reports, so the two may differ there.
_MAY_DIFFER = {"memories"}
_NOT_STORED = "unknown"  # No file has this checksum, so such a file is kept as the user's.


@operation
async def earlier_files(session: Session, folder: Path) -> dict[str, Written]:
    """What the run that the folder's report.json names has published, by the files' names."""
    if "report.json" in record_in(folder) or not (folder / "report.json").is_file():
        return {}
    try:
        data = (folder / "report.json").read_bytes()
        found = ReportJson.model_validate_json(data)
    except (OSError, ValueError):
        return {}
    db, origin = await session.db(), Origin(run_id=found.run_id, version=found.version)
    published = await reports.published_files(db, found.run_id, found.version)
    stored = await reports.get_json(db, found.run_id, found.version)
    if (
        stored
        and stored.model_dump(exclude=_MAY_DIFFER) == found.model_dump(exclude=_MAY_DIFFER)
        and json.loads(data).keys() <= ReportJson.model_fields.keys() | _MAY_DIFFER
    ):
        published["json"] = data
    return {
        f"report.{format}": Written(
            origin=origin,
            sha256=checksum(published[format]) if format in published else _NOT_STORED,
        )
        for format in (*get_args(Format), "json")
        if (folder / f"report.{format}").is_file()
    }
