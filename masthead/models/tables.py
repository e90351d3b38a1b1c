"""A document's table, as typed data."""

from typing import Literal

from masthead.models.base import Frozen

ColumnType = Literal["number", "date", "text"]
CellValue = int | float | str | None  # A date is ISO text.


class TableColumn(Frozen):
    name: str  # In SQL.
    type: ColumnType
    header: str = ""  # As the document has it.
    unit: str = ""
    examples: str = ""  # Its range, or its commonest values.


class DataTable(Frozen):
    name: str = ""  # In SQL. It depends on which other tables are in view.
    source: str = ""  # Its file's name.
    place: str = ""
    title: str = ""
    rows: int
    columns: tuple[TableColumn, ...]
    remarks: tuple[str, ...] = ()  # What was left out, and how doubtful cells were read.
