"""A document's table, as typed data."""

from typing import Literal

from masthead.models.base import Frozen

ColumnType = Literal["number", "date", "text"]
CellValue = int | float | str | None  # A date is ISO text.
# Which queries of a column a failed total puts in doubt. "sums": only sums, since the total may be
# an average. "overall_sums": only a sum of all rows, since the total agrees with some of them.
Affected = Literal["any", "sums", "overall_sums"]


class TableColumn(Frozen):
    name: str  # In SQL.
    type: ColumnType
    header: str = ""  # As the document has it.
    unit: str = ""
    examples: str = ""  # Its range, or its commonest values.


class FailedTotal(Frozen):
    """A total that a table prints, and that differs from the sum of the rows as we read them."""

    label: str  # Of its row.
    header: str  # Of its column.
    columns: tuple[str, ...]  # The columns that it puts in doubt, as SQL names them.
    printed: float
    added: float
    affects: Affected = "any"


class DataTable(Frozen):
    name: str = ""  # In SQL. It depends on which other tables are in view.
    source: str = ""  # Its file's name, or its page's title.
    url: str = ""  # Only the table of a web page has one.
    grid: str = ""  # Only a grid has one: the id of its run.
    place: str = ""
    title: str = ""
    rows: int
    columns: tuple[TableColumn, ...]
    remarks: tuple[str, ...] = ()  # What was left out, and how doubtful cells were read.
    total_rows: int = 0  # They are kept out of its rows, in a table of their own.
    failed_totals: tuple[FailedTotal, ...] = ()

    @property
    def totals_name(self) -> str:
        """The SQL name of its table of totals. No other name has two underscores in a row."""
        return f"{self.name}__totals"
