"""A run's status as the routes give it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from masthead.models.said import Said, said
from masthead.publishing.grids.files import GRID_FORMATS
from starter.app import notices
from starter.app.runs import inspection
from starter.app.runs.inspection import RunStatus
from starter.app.session import Session


class RunAnswer(RunStatus):
    files: tuple[str, ...]  # Where to download the latest version.
    warnings: tuple[str, ...]  # About this request, such as a file that was skipped.
    notices: tuple[Said, ...]  # The same, for a page to word.


async def described(session: Session, run_id: str, warnings: Sequence[str] = ()) -> RunAnswer:
    status = await inspection.status(session, run_id)
    formats = (*status.formats, "json") if status.version else ()
    files = tuple(f"/api/runs/{run_id}/report.{format}" for format in formats)
    if status.is_grid or (files and status.outline and status.outline.grid_columns):
        files += tuple(f"/api/grids/{run_id}/grid.{format}" for format in GRID_FORMATS)
    told = tuple(map(said, warnings))
    return RunAnswer(**dict(status), files=files, warnings=tuple(warnings), notices=told)


@contextmanager
def warnings_heard() -> Iterator[list[str]]:
    warnings: list[str] = []
    with notices.listening(lambda notice: warnings.extend([notice.text] * notice.is_warning)):
        yield warnings
