"""A request for a grid, checked as far as it can be before any server is needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from masthead.errors import InputError
from masthead.grids.columns import checked_columns
from masthead.grids.things import checked_things, read_things, require_few_enough
from masthead.models.grid import GridColumn, NamedThing
from masthead.phrases import Phrase
from masthead.settings.briefs import checked_text
from masthead.settings.languages import language_of
from masthead.settings.options import RunOptions
from masthead.text import count, one_line
from starter.app import documents, notices
from starter.app.documents import FoundFiles, Upload
from starter.app.runs.requesting import RunRequest, prepare_run
from starter.app.session import Session

_NAMES_TOLD = 3


@dataclass(frozen=True)
class GridRequest:
    """What is empty here was not given, so a grid that exists keeps its own."""

    run: RunRequest
    options: RunOptions
    question: str
    columns: tuple[GridColumn, ...]
    things: tuple[NamedThing, ...]
    files: FoundFiles

    @property
    def run_id(self) -> str:
        return self.run.run_id


def prepare_grid(
    session: Session,
    options: RunOptions,
    *,
    run_id: str | None = None,
    columns: Sequence[GridColumn | str] = (),
    rows: Sequence[str] = (),
    rows_file: Path | Upload | None = None,
    uploads: Sequence[Upload] = (),
) -> GridRequest:
    question = (
        checked_text(options.question, "question") if (options.question or "").strip() else ""
    )
    asked = checked_columns(columns)
    if not (question or asked or run_id):
        raise nothing_asked()
    things = checked_things(
        [*(NamedThing(name=name) for name in rows), *_things_in(session, rows_file)]
    )
    if rows and not things:
        raise InputError(Phrase("empty_rows", "The rows are empty. Give each a name."))
    own = options.but(
        question=question or title_of(asked) or "Grid",
        web=options.web if things else False,  # A document's row is read from it alone.
        read=0,  # That is a report's Reader's budget.
    )
    run = prepare_run(session, own, run_id=run_id, uploads=uploads)
    files = documents.find(session, run.prepared.documents if options.docs else (), uploads)
    if (options.docs or uploads) and not (files.files or files.uploads):
        documents.warn_of(files.skipped)
        raise InputError(Phrase("no_documents_found", "No document was found that can be read."))
    if not things:
        require_few_enough(len(files.files) + len(files.uploads) + len(files.refused))
    return GridRequest(run, options, question, asked, things, files)


def title_of(columns: Sequence[GridColumn]) -> str:
    """What stands for the question of a grid that has none."""
    names = [column.name for column in columns]
    return ("、" if language_of(" ".join(names)).startswith("zh") else ", ").join(names)


def nothing_asked() -> InputError:
    text = 'Give a question, or columns such as --column "Term (number): How long does it run?"'
    return InputError(Phrase("grid_asks_nothing", text))


def _things_in(session: Session, file: Path | Upload | None) -> tuple[NamedThing, ...]:
    if file is None:
        return ()
    if isinstance(file, Path):
        file = Upload(file.name, documents.read_file(session.path(file)))
    things = read_things(*file)
    first = ", ".join(one_line(thing.name, 40) for thing in things[:_NAMES_TOLD])
    more = "…" if len(things) > _NAMES_TOLD else "."
    notices.tell(f"Found {count(len(things), 'row')} in {one_line(file.name)}: {first}{more}")
    return things
