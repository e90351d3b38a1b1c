"""The XLSX format: a row for each claim and passage."""

import io
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from masthead.publishing.document.appendices import place_of, working
from masthead.publishing.document.excerpts import quotation
from masthead.publishing.document.references import name_of
from masthead.publishing.elements import Document, Support
from masthead.publishing.labels import label
from masthead.text import clean

_WIDTHS = {
    "id": 7,
    "section": 22,
    "claim": 60,
    "status": 12,
    "independent": 13,
    "calculations": 24,
    "reference": 11,
    "source": 32,
    "address": 32,
    "locator": 14,
    "retrieval": 21,
    "quote": 60,
    "passage": 60,
}
_LONGEST_CELL = 32_767  # Excel's limit.
_ROW_POINTS = 62

Row = list[str | int | float | None]


def render(document: Document) -> bytes:
    language = document.report.language
    headings = dict(enumerate(section.heading for section in document.report.sections))
    rows: list[Row] = [[label(name, language) for name in _WIDTHS]]
    changed = label("comma", language) + label("evidence_changed", language)
    for citation in document.citations:
        claim = citation.claim
        start: Row = [
            claim.id,
            headings.get(claim.section),
            claim.text,
            label(claim.status, language) + changed * claim.evidence_changed,
        ]
        start += [claim.confirmed_sources or None, working(claim.derivations)]
        rows += [start + _evidence(support) for support in citation.supports] or [start]
    if document.report.extractive:
        rows.append([None, None, label("extractive", language)])
    book, sheet = workbook(rows)
    sheet.title = label("claims", language)
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, cells in enumerate(sheet.iter_rows(), 1):
        sheet.row_dimensions[number].height = _ROW_POINTS if number > 1 else 32
        for cell in cells:
            cell.alignment = wrapped
    for number, width in enumerate(_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.cell(1, number).font = Font(bold=True, color="FFFFFF")
        sheet.cell(1, number).fill = PatternFill("solid", fgColor="1F4E79")
    if document.mark and sheet.oddHeader:
        sheet.oddHeader.center.text = document.mark.replace("&", "&&")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
    return saved(book)


def workbook(rows: list[Row]) -> tuple[Workbook, Worksheet]:
    """One sheet, in which text stays text even if it starts with "="."""
    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str) and value:
                keep_as_text(sheet.cell(number, column), value)
            elif value != "":
                sheet.cell(number, column, value)
    return book, sheet


def keep_as_text(cell: Any, text: str) -> None:
    """Fill a cell with text that is never taken for a formula, even if it starts with "="."""
    if text := clean(text)[:_LONGEST_CELL]:
        cell.value, cell.data_type = text, "s"
        cell.quotePrefix = text.startswith(("=", "+", "-", "@"))


def saved(book: Workbook) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _evidence(support: Support) -> Row:
    source, passage = support.reference.source, support.passage
    return [
        support.reference.number,
        name_of(source),
        source.url or source.query or source.file,
        place_of(support, "en"),
        source.retrieved_at,
        quotation(passage.text, support.words),
        passage.text,
    ]
