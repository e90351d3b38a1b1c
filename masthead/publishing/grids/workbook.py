"""grid.xlsx: the typed values, every quotation, and what each column asks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from masthead.models.grid import Cell, Grid, GridColumn
from masthead.publishing.claim_table import keep_as_text, saved
from masthead.publishing.grids import words
from masthead.publishing.grids.quotations import Quotation, Quotations
from masthead.publishing.grids.words import STATUSES, word
from masthead.publishing.labels import label
from masthead.text import clean, one_line

_MOST_COMMENTS = 25_000  # With more, Excel is slow to open. The second sheet has every quotation.
_FIRST_EXCEL_DAY = date(1900, 3, 1)
_WIDTHS = {"text": 34, "list": 44, "number": 18, "date": 14, "yes/no": 12}
_FILLS = {
    "found": None,
    "not_stated": "F1F3F5",
    "disputed": "FDE3D5",
    "unread": "FDF1C7",
    "pending": "FDF1C7",
    "corrected": "DBE8F5",
}

Value = str | int | float | date | None


def render(grid: Grid) -> bytes:
    book = Workbook(write_only=True)
    _add_styles(book)
    quotations = Quotations(grid.passages, grid.sources)
    _add_values(book, grid, quotations)
    _add_evidence(book, grid, quotations)
    _add_columns(book, grid)
    return saved(book)


def _add_values(book: Workbook, grid: Grid, quotations: Quotations) -> None:
    language = grid.language
    headings = [(words.heading_of(each, language), _WIDTHS[each.type]) for each in grid.columns]
    sheet = _sheet(book, word("grid", language), [(word(grid.rows_are, language), 32), *headings])
    has_comments = len(grid.rows) * len(grid.columns) <= _MOST_COMMENTS
    for row in grid.rows:
        line = [_cell(sheet, row.name)]
        line[0].comment = _comment([row.note])
        for column, cell in zip(grid.columns, row.cells, strict=True):
            style = "corrected" if cell.author == "user" else cell.status
            line.append(_cell(sheet, _typed(cell, column, language), style))
            if has_comments:
                line[-1].comment = _comment(_told(cell, quotations.of(cell), language))
        sheet.append(line)
    _filter(sheet, len(headings) + 1, len(grid.rows))


def _add_evidence(book: Workbook, grid: Grid, quotations: Quotations) -> None:
    language = grid.language
    headings = [
        (word(grid.rows_are, language), 28),
        (word("column", language), 20),
        (word("value", language), 28),
        (label("status", language), 14),
        (word("quotation", language), 70),
        (label("source", language), 28),
        (label("address", language), 28),
        (label("locator", language), 14),
        (word("note", language), 36),
    ]
    sheet, count = _sheet(book, word("evidence", language), headings), 0
    for row in grid.rows:
        for column, cell in zip(grid.columns, row.cells, strict=True):
            for line in _evidence(cell, column, quotations.of(cell), language):
                sheet.append([_cell(sheet, value) for value in (row.name, column.name, *line)])
                count += 1
    _filter(sheet, len(headings), count)


def _evidence(
    cell: Cell, column: GridColumn, quotations: Sequence[Quotation], language: str
) -> Iterator[list[Value]]:
    """A line for each item of a list, or each side of a dispute."""
    status, note = words.standing(cell, language), words.note_on(cell, language)
    value = _typed(cell, column, language) if cell.status == "found" else None
    if not quotations:
        yield [value, status, None, None, None, None, note]
    for each in quotations:
        own = each.finding.answer if value is None or column.type == "list" else value
        yield [own, status, each.finding.quote, each.name, each.address, each.place(language), note]


def _add_columns(book: Workbook, grid: Grid) -> None:
    language = grid.language
    headings = [(word("column", language), 28), (label("question", language), 60)]
    headings += [(word(name, language), 14) for name in ("type", *STATUSES, "corrected")]
    sheet = _sheet(book, word("columns", language), headings)
    for place, column in enumerate(grid.columns):
        cells = [row.cells[place] for row in grid.rows]
        asked = [words.heading_of(column, language), column.question, word(column.type, language)]
        counts = {status: sum(cell.status == status for cell in cells) for status in STATUSES}
        counts["corrected"] = sum(cell.author == "user" for cell in cells)
        # The counts have their cells' colours, and so serve as a key.
        tallies = [_cell(sheet, count, style) for style, count in counts.items()]
        sheet.append([*(_cell(sheet, text) for text in asked), *tallies])


def _typed(cell: Cell, column: GridColumn, language: str) -> Value:
    value = cell.value
    if cell.status != "found":  # Only what is not stated is blank.
        return None if cell.status == "not_stated" else f"[{word(cell.status, language)}]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if column.type == "date" and isinstance(value, str):
        with suppress(ValueError):  # A year or a month stays text, so that no day is made up.
            if (day := date.fromisoformat(value)) >= _FIRST_EXCEL_DAY:
                return day
    return words.value_text(value, language)


def _told(cell: Cell, quotations: Sequence[Quotation], language: str) -> list[str]:
    is_plain = cell.status == "found" and cell.author == "agent"
    cited = (f"“{one_line(q.finding.quote, 600)}”\n{q.credit(language)}" for q in quotations)
    status = "" if is_plain else words.standing(cell, language)
    return [status, words.note_on(cell, language), *dict.fromkeys(cited)]


def _comment(paragraphs: Iterable[str]) -> Comment | None:
    text = clean("\n\n".join(filter(None, paragraphs)))[:4000]
    return Comment(text, "Masthead", min(420, 60 + len(text) // 2), 400) if text else None


def _cell(sheet: Any, value: Value, style: str = "found") -> Any:
    cell = WriteOnlyCell(sheet)
    cell.style = f"Grid {style}"
    if isinstance(value, str):
        keep_as_text(cell, value)
    else:
        cell.value = value
    if isinstance(value, date):
        cell.number_format = "yyyy-mm-dd"
    elif isinstance(value, int | float) and words.takes_commas(value):
        cell.number_format = "#,##0" if value == int(value) else "#,##0.0###"
    return cell


def _sheet(book: Workbook, title: str, headings: Sequence[tuple[str, int]]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "B2"
    for number, (_, width) in enumerate(headings, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.append([_cell(sheet, text, "heading") for text, _ in headings])
    return sheet


def _filter(sheet: Any, columns: int, rows: int) -> None:
    sheet.auto_filter.ref = f"A1:{get_column_letter(columns)}{rows + 1}"


def _add_styles(book: Workbook) -> None:
    wrapped = Alignment(wrap_text=True, vertical="top")
    for name, colour in (_FILLS | {"heading": "1F4E79"}).items():
        font = Font(name="Calibri", size=11, bold=name == "heading", italic=name == "corrected")
        font.color = "FFFFFF" if name == "heading" else "000000"
        fill = PatternFill("solid", fgColor=colour) if colour else PatternFill()
        book.add_named_style(NamedStyle(f"Grid {name}", font=font, fill=fill, alignment=wrapped))
