"""A grid: rows of documents or named things, columns of questions, and evidence in each cell."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.models.evidence import Passage, Source
from masthead.models.report import Usage
from masthead.text import digest

MAX_ROWS = 5000
MAX_COLUMNS = 40
MAX_COLUMN_NAME_CHARACTERS = 80
MAX_COLUMN_QUESTION_CHARACTERS = 1000
MAX_ROW_NAME_CHARACTERS = 300
MAX_VALUE_CHARACTERS = 2000
PREVIEW_ROWS = 3  # They are filled before the user is asked to approve the columns.

GridColumnType = Literal["text", "number", "date", "yes/no", "list"]
# "pending" occurs only in a grid that is unfinished.
CellStatus = Literal["found", "not_stated", "disputed", "unread", "pending"]
# A date is ISO text, as much of it as is known. A number that cannot be put in its column's unit
# is text, as its source writes it, so that nothing adds it to the others.
GridValue = bool | int | float | str | tuple[str, ...] | None
Author = Literal["agent", "user"]


class GridColumn(Frozen):
    name: str
    question: str
    type: GridColumnType = "text"
    unit: str = ""  # That a number column's values share. It is worked out when a grid is loaded.

    @property
    def key(self) -> str:
        """What its cells are recorded under. The model sees the name too, so that counts."""
        return digest(self.name.casefold(), self.question, self.type)


class Finding(Frozen):
    """One answer, with the words that carry it. Code has found them in the row's own sources."""

    answer: str  # As the model gave it, such as "€1.2 billion" or "2021-03-05".
    quote: str  # Exactly as the source has it.
    passages: tuple[str, ...]  # More than one if the quotation runs on into the next.
    source: str
    locator: str = ""  # Its page, slide, sheet or heading.


class Cell(Frozen):
    value: GridValue = None  # None unless it is found.
    status: CellStatus = "pending"
    quote: str = ""
    passages: tuple[str, ...] = ()  # Of all its findings.
    findings: tuple[Finding, ...] = ()  # Each item of a list, or each side of a dispute.
    note: str = ""  # Why it is unread, or what to know about its value.
    author: Author = "agent"
    replaced: "Cell | None" = None  # What the user's correction stands in place of.


class GridRow(Frozen):
    id: str  # It stays the same when the grid is updated.
    name: str
    cells: tuple[Cell, ...]  # One for each column.
    note: str = ""  # What of its sources could not be read.
    revision: int = 0  # The grid's, when this row last changed.


class NamedThing(Frozen):
    name: str
    about: str = ""  # The rest of its line in the user's file. It tells namesakes apart.


class Estimate(Frozen):
    """What the cells that were missing at the start are expected to take."""

    cells: int = 0
    calls: int = 0
    tokens: int = 0
    searches: int = 0
    cost_usd: float | None = None  # Of models. None if a price is unknown.


class GridPlan(Frozen):
    """What a grid asks. Its named rows may be many, so they are stored apart."""

    question: str = ""
    columns: tuple[GridColumn, ...] = ()  # Empty: the Editor is to propose them.
    rows_are: Literal["documents", "things"] = "documents"
    with_library: bool = False  # The library's documents stay rows when files are added.
    # Only the user's own words pass the privacy gate unexamined.
    columns_by: Author = "user"
    rows_by: Author = "user"
    needs_approval: bool = False
    feedback: str = ""  # What the user wants changed in the columns. Cleared once it is done.


class GridProgress(Frozen):
    rows: int = 0
    rows_done: int = 0
    cells: int = 0
    cells_done: int = 0
    cells_unread: int = 0
    estimate: Estimate | None = None
    revision: int = 0  # It rises with every change to the grid.


class Grid(Frozen):
    """Each field is a key of `grid.json`."""

    format: Literal[1] = 1
    run_id: str = ""
    status: Status = "complete"  # "partial" if any cell is unread.
    question: str = ""
    language: str = "en"
    rows_are: Literal["documents", "things"] = "documents"
    columns: tuple[GridColumn, ...] = ()
    rows: tuple[GridRow, ...] = ()
    passages: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
    usage: Usage = Usage()


class CellEvidence(Frozen):
    row: str  # Its name.
    column: GridColumn
    cell: Cell
    passages: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
